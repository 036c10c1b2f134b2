import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { inputFormat, roles } from '../../models/data/inputFormats.ts';

for (const role of roles) {
  test(`the ${role}'s part was trained on today's input format`, () => {
    const part = readFileSync(new URL(`../../models/parts/${role}.safetensors`, import.meta.url));
    const header = JSON.parse(part.toString('utf8', 8, 8 + Number(part.readBigUInt64LE())));
    assert.equal(header.__metadata__.input_format, inputFormat(role));
  });
}

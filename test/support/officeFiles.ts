/** Small PDF, DOCX and notebook files. */
import { crc32 } from 'node:zlib';

/** Each page is a list of lines. */
export function pdfOf(pages: string[][]): Buffer {
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, at) => `${4 + 2 * at} 0 R`).join(' ')}] >>`,
    '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>',
    ...pages.flatMap((lines, at) => {
      const stream = `BT /F1 12 Tf 14 TL 72 720 Td ${lines.map((line) => `(${line}) Tj T*`).join(' ')} ET`;
      return [
        `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << /F1 3 0 R >> >> /Contents ${5 + 2 * at} 0 R >>`,
        `<< /Length ${stream.length} >>\nstream\n${stream}\nendstream`,
      ];
    }),
  ];
  let body = '%PDF-1.4\n';
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  objects.forEach((object, at) => {
    table += `${String(body.length).padStart(10, '0')} 00000 n \n`;
    body += `${at + 1} 0 obj\n${object}\nendobj\n`;
  });
  return Buffer.from(
    `${body}${table}trailer\n<< /Size ${objects.length + 1} /Root 1 0 R >>\nstartxref\n${body.length}\n%%EOF`,
  );
}

export function wordParagraph(text: string, style?: string): string {
  return `<w:p>${style ? `<w:pPr><w:pStyle w:val="${style}"/></w:pPr>` : ''}<w:r><w:t>${text}</w:t></w:r></w:p>`;
}

/** A ZIP archive of the one part that a DOCX needs, stored uncompressed. */
export function docxOf(body: string): Buffer {
  const namespace = 'http://schemas.openxmlformats.org/wordprocessingml/2006/main';
  const data = Buffer.from(`<w:document xmlns:w="${namespace}"><w:body>${body}</w:body></w:document>`);
  const name = Buffer.from('word/document.xml');
  const words = (...values: number[]) => Buffer.from(Uint32Array.from(values).buffer);
  const entry = Buffer.concat([Buffer.alloc(10), words(crc32(data), data.length, data.length, name.length)]);
  const local = Buffer.concat([words(0x04034b50), entry, name, data]);
  const directory = Buffer.concat([words(0x02014b50), Buffer.alloc(2), entry, Buffer.alloc(14), name]);
  return Buffer.concat([
    local,
    directory,
    words(0x06054b50, 0, 0x00010001, directory.length, local.length),
    Buffer.alloc(2),
  ]);
}

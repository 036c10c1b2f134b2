/** Which base model and trained part each role uses, and where their files are. Reads no weights. */
import { createHash } from 'node:crypto';
import { existsSync, globSync, readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { EncoderRole } from '../networks.ts';
import { shardIndexFile, singleWeightFile, weightFiles } from '../weights/checkpoint.ts';
import { openSafetensors, type Safetensors } from '../weights/safetensors.ts';
import { fileSize } from './files.ts';

export type Role = EncoderRole | 'generator';

export interface ModelFile {
  name: string;
  bytes: number;
  sha256?: string;
}

interface Pin {
  revision: string;
  files: ModelFile[];
}

export interface Manifest {
  version: 1;
  roles: Record<Role, string>;
  models: Record<string, Pin>;
}

export interface Model {
  name: string;
  folder: string;
  /** False for a folder of the user's, which Footnote only reads. */
  isOurs: boolean;
  /** Absent for a generator that the user chose. */
  pin?: Pin;
}

export interface Part extends Safetensors {
  sha256: string;
}

export const ownUnitFile = 'footnote-unit.safetensors';
const hubName = /^\w[\w.-]*\/\w[\w.-]*$/;

export class Catalogue {
  /** Holds each downloaded model as ORGANISATION/NAME, like a model-source folder. */
  readonly root: string;
  private readonly modelsFolder: string;
  private readonly manifest: Manifest;
  /** Read once, so that a fingerprint and the network that it names cannot drift apart. */
  private readonly parts = new Map<string, Part | undefined>();

  constructor(home: string, modelsFolder: string) {
    this.root = join(home, 'models');
    this.modelsFolder = modelsFolder;
    this.manifest = JSON.parse(readFileSync(join(modelsFolder, 'manifest.json'), 'utf8')) as Manifest;
  }

  defaultName(role: Role): string {
    return this.manifest.roles[role];
  }

  /** By hub name or path. */
  model(name: string): Model {
    if (!hubName.test(name)) return { name, folder: resolve(name), isOurs: false };
    return { name, folder: join(this.root, name), isOurs: true, pin: this.manifest.models[name] };
  }

  /** A generator's unit is the one in its folder, or else the shipped one. Either must name this model as its base. */
  part(role: Role, model: Model): Part | undefined {
    const shipped = this.readPart(join(this.modelsFolder, 'parts', `${role}.safetensors`));
    const own = role === 'generator' ? this.readPart(join(model.folder, ownUnitFile)) : undefined;
    // A folder has no name to compare.
    if (!model.isOurs) return own;
    return [own, shipped].find((part) => part?.metadata.base === model.name);
  }

  /** False for a damaged unit, which is reported when the generator is loaded. */
  hasUnit(generator: Model): boolean {
    try {
      return holdsUnits(this.part('generator', generator));
    } catch {
      return false;
    }
  }

  private readPart(path: string): Part | undefined {
    if (!this.parts.has(path)) {
      const sha256 = existsSync(path) && createHash('sha256').update(readFileSync(path)).digest('hex');
      this.parts.set(path, sha256 ? { ...openSafetensors(path), sha256 } : undefined);
    }
    return this.parts.get(path);
  }
}

export function holdsUnits(part: Part | undefined): boolean {
  return part?.tensors.has('units.0.up.weight') ?? false;
}

/** The hub names of the models in a folder that is laid out as ORGANISATION/NAME. */
export function modelNamesIn(root: string): string[] {
  const configs = globSync('*/*/config.json', { cwd: root });
  return configs.map((path) => path.split(/[\\/]/).slice(0, 2).join('/')).filter((name) => hubName.test(name));
}

export function fileNames({ folder, pin }: Model): string[] {
  if (pin) return pin.files.map(({ name }) => name);
  const descriptions = ['config.json', 'tokenizer.json'];
  try {
    const weights = weightFiles(folder);
    return [...descriptions, ...(weights[0] === singleWeightFile ? [] : [shardIndexFile]), ...weights];
  } catch {
    // Loading the model reports its damaged index. Listing and removing it must still work.
    return [...descriptions, shardIndexFile];
  }
}

export function missingFiles(model: Model): string[] {
  if (!model.pin) return fileNames(model).filter((name) => !existsSync(join(model.folder, name)));
  const isMissing = ({ name, bytes }: ModelFile) => fileSize(join(model.folder, name)) !== bytes;
  return model.pin.files.filter(isMissing).map(({ name }) => name);
}

/** What to say of a user's own folder that lacks files. */
export function incompleteFolder(model: Model): string {
  return (
    `The generator's folder ${model.folder} has no ${missingFiles(model).join(', ')}. ` +
    'Give the folder of a model in the safetensors format, or a hub name such as Qwen/Qwen3-0.6B.'
  );
}

/** Of an unpinned model, only the files that are here have a known size. */
export function sizeOfFiles({ folder, pin }: Model, names: string[]): number {
  const size = (name: string) => pin?.files.find((file) => file.name === name)?.bytes ?? fileSize(join(folder, name));
  return names.reduce((bytes, name) => bytes + (size(name) ?? 0), 0);
}

/** Changes whenever the base or the part does. */
export function weightsIdentity(model: Model, part: Part | undefined): unknown {
  const stamp = (name: string) => {
    const { size, mtimeMs } = statSync(join(model.folder, name));
    return [name, size, mtimeMs];
  };
  return [model.pin?.files.map(({ sha256 }) => sha256) ?? fileNames(model).map(stamp), part?.sha256];
}

/** Where text stands in a workspace, and what kind of text it is. */

export interface Place {
  /** Absolute path of the workspace folder that holds the file. */
  root: string;
  /** Relative to `root`, with "/". */
  path: string;
  /** 1-based and inclusive. */
  startLine: number;
  endLine: number;
  /** Set when the lines count in text extracted from the file (PDF, DOCX), which `readDocument` returns. */
  extracted?: true;
  /** 1-based page of a PDF. */
  page?: number;
  /** 1-based cell of a notebook. */
  cell?: number;
}

export interface Quotation extends Place {
  text: string;
}

/** Each class is a control token of the encoder, in this order: reordering them means training again. */
export const passageClasses = ['docs', 'source', 'config', 'changelog', 'policy', 'example', 'test'] as const;
export type PassageClass = (typeof passageClasses)[number];

/** Narrows a search. Absent fields do not narrow it. */
export interface Scope {
  root?: string;
  /** A file or folder, relative to its root, with "/". */
  path?: string;
  package?: string;
}

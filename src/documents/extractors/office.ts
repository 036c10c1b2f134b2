/** The text of PDF and DOCX files. Their libraries are large, and load on first use. */
import { joinParts, type Document } from '../document.ts';
import { plainText } from '../formats.ts';
import { layOutHtml } from './html.ts';

export async function readPdf(bytes: Buffer): Promise<Document> {
  const { extractText, getDocumentProxy } = await import('unpdf');
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
  try {
    const { text: pages } = await extractText(pdf);
    return joinParts(pages.map((text, index) => ({ text, page: index + 1, format: plainText })));
  } finally {
    await pdf.loadingTask.destroy();
  }
}

export async function readDocx(buffer: Buffer): Promise<Document> {
  const { default: mammoth } = await import('mammoth');
  const convertImage = mammoth.images.imgElement(() => Promise.resolve({ src: '' }));
  const { value } = await mammoth.convertToHtml(
    { buffer },
    { convertImage, styleMap: ["p[style-name='Title'] => h1:fresh"] },
  );
  return layOutHtml(value);
}

/** The outline of source code, from its syntax tree. */
import type { Node } from '@vscode/tree-sitter-wasm';
import { parserFor } from './grammars.ts';
import { bareOutline, fitsOnePassage, isBlank, label, seam, type Outline } from './outline.ts';

/** Syntax nested deeper than this is cut by lines. */
const maxDepth = 40;

const preamble = /comment|^decorator$|^attribute_item$/;
const definition =
  /^(?!import|package|using|use_|parameter|optional_parameter|variadic)\w+_(definition|declaration|item|specifier|signature|spec|statement|def)$|^(variable_declarator|method|singleton_method|class|module|method_elem|enum_variant|pair)$/;
const variable = /^(variable_declarator|assignment|pair|var_spec|const_spec|declaration|let_declaration)$/;
const routine = /function|method|lambda|closure|constructor|func_literal/;
/** Holds definitions worth naming even when it is small. */
const container =
  /class|interface|struct|enum|impl|trait|namespace|module|mod_item|export|decorated|template|_list$|_body$|^body_statement$|^block$|^(type|const|var|lexical|variable|field|ambient)_declaration$|^type_spec$|^preproc_if|^expression_statement$/;

export async function outlineCode(lines: string[], grammar: string): Promise<Outline> {
  const outline = bareOutline(lines);
  const tree = (await parserFor(grammar)).parse(lines.join('\n'));
  if (!tree) return outline;
  try {
    outlineChildren(tree.rootNode, { lines, outline, depth: 0, nesting: 0, inRoutine: false, cut: true, start: 0 });
  } finally {
    tree.delete();
  }
  lines.forEach((text, line) => {
    if (/^\s*([\])}]|\*\/|end\s*$|"""\s*$)/.test(text)) outline.seams[line] = seam.never;
    else if (/^\s*(\*|\/\/[/!]?|#)\s*$/.test(lines[line - 1] ?? ''))
      outline.seams[line] = Math.min(outline.seams[line]!, seam.blankInBlock);
  });
  outline.spans.sort((a, b) => a.start - b.start);
  return outline;
}

interface Surroundings {
  lines: string[];
  outline: Outline;
  depth: number;
  /** How many of the nodes around start on a line of their own. */
  nesting: number;
  inRoutine: boolean;
  /** The parent is too large for one passage. */
  cut: boolean;
  /** The parent's first line, with its comment. */
  start: number;
}

function outlineChildren(parent: Node, around: Surroundings): void {
  const { lines, outline, depth, nesting, inRoutine, cut } = around;
  const parentLine = depth === 0 ? -1 : parent.startPosition.row;
  let lastLine = parentLine;
  let preambleStart: number | undefined;
  let followsLarge = false;

  for (const node of parent.namedChildren) {
    if (!node) continue;
    const { type, startPosition, endPosition } = node;
    const line = startPosition.row;
    const end = Math.min(lines.length, endPosition.row + (endPosition.column > 0 || endPosition.row === line ? 1 : 0));
    const opensLine = line > lastLine;
    const documented = preambleStart !== undefined && lines[preambleStart]!.trimStart().startsWith('/**');
    if (line > lastLine + (documented && type !== 'comment' ? 2 : 1)) preambleStart = undefined;
    const start = preambleStart ?? (line === parentLine ? around.start : line);
    lastLine = Math.max(lastLine, end - 1);
    if (cut && opensLine && start === line) {
      const cost = seam.block + nesting * 3 + (isBlank(lines[line - 1] ?? '') ? 0 : 3);
      outline.seams[line] = followsLarge ? seam.aroundLarge : cost;
      followsLarge = false;
    }
    if (preamble.test(type)) {
      if (opensLine) preambleStart = start;
      continue;
    }
    if (preambleStart !== undefined && opensLine) outline.seams[line] = seam.never;
    preambleStart = undefined;

    const isLarge = cut && !fitsOnePassage(lines, start, end);
    const name = nameOf(node, type);
    const isRoutine = routine.test(type);
    const isLocal = inRoutine && (variable.test(type) || type === 'assignment_expression') && end - line < 4;
    if (name && !isLocal && !lines[line]!.includes('require(')) {
      outline.spans.push({ start, end, name });
      if (type !== 'call_expression' && type !== 'impl_item') {
        outline.symbols.push({ line, name: name.split(/\.|::/).at(-1)! });
      }
    }
    if (isLarge && (opensLine || start < line) && (name || nesting === 0)) {
      if (start > parentLine) outline.seams[start] = seam.aroundLarge;
      followsLarge = true;
    }
    if (depth < maxDepth && (isLarge || (!isRoutine && !inRoutine && container.test(type)))) {
      outlineChildren(node, {
        lines,
        outline,
        depth: depth + 1,
        nesting: nesting + (opensLine && !/^(block|body_statement)$/.test(type) ? 1 : 0),
        inRoutine: inRoutine || isRoutine,
        cut: isLarge,
        start,
      });
    }
  }
}

/** The name that a node defines, or the title of a test. */
function nameOf(node: Node, type: string): string | undefined {
  if (type === 'call_expression') {
    return /^(?:describe|context|suite|it|test|t\.test|t\.Run)(?:\.\w+)?\(\s*(['"`])(.{1,120}?)\1/.exec(
      node.text.slice(0, 200),
    )?.[2];
  }
  if (type === 'rule_set') return label(node.firstNamedChild?.text ?? '');
  if (type === 'impl_item') return identifier(node.childForFieldName('type'));
  if (type === 'assignment' || type === 'assignment_expression') return identifier(node.childForFieldName('left'));
  if (!definition.test(type) && type !== 'declaration') return undefined;
  if (type.endsWith('_statement'))
    return /^(function|class)_statement$/.test(type) ? identifier(node.firstNamedChild) : undefined;
  if (type.endsWith('_specifier') && !node.childForFieldName('body')) return undefined;

  let named = node.childForFieldName('name') ?? node.childForFieldName('key') ?? node.childForFieldName('property');
  // C and C++ wrap the name in declarators, for pointers and parameters.
  for (
    let inner = named ? null : node.childForFieldName('declarator');
    inner;
    inner = inner.childForFieldName('declarator')
  ) {
    named = inner.type === 'variable_declarator' ? null : inner;
  }
  const name = identifier(named);
  const receiver =
    type === 'method_declaration' && /(\w+)(\[.*\])?\)$/.exec(node.childForFieldName('receiver')?.text ?? '');
  return name && receiver ? `${receiver[1]}.${name}` : name;
}

function identifier(node: Node | null): string | undefined {
  return /^['"]?([\p{L}_$#~][\p{L}\p{N}_$.:?!-]*)['"]?(<.*)?$/u.exec(node?.text.slice(0, 200) ?? '')?.[1];
}

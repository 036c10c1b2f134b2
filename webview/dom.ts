/** Builds and updates elements. Strings always become text nodes. */

export type Child = Node | string | false | undefined;
type Attributes = Record<string, string | number | boolean | undefined>;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) node.setAttribute(name, value === true ? '' : String(value));
  }
  node.append(...children.filter((child) => child !== undefined && child !== false));
  return node;
}

export type Section = HTMLElement | false | undefined;

/** Markup as it was built: the toolkit and the user change attributes afterwards. */
const builtAs = new WeakMap<Element, string>();

/**
 * Makes `sections` the children of `parent`, but keeps those that would look the same, and with them the focus,
 * the selection and a click in progress. Elements with the same `data-group` are patched in turn.
 */
export function patch(parent: Element, sections: Section[]): void {
  const old = new Set(parent.children);
  const next = sections.filter((section) => !!section).map((section) => reuse(old, section));
  for (const child of old) child.remove();
  next.forEach((child, index) => {
    if (parent.children[index] !== child) parent.insertBefore(child, parent.children[index] ?? null);
  });
}

/** Takes the match for `section` out of `old`, if there is one. */
function reuse(old: Set<Element>, section: HTMLElement): Element {
  const { group } = section.dataset;
  const markup = group ?? section.outerHTML;
  const match = [...old].find((child) => builtAs.get(child) === markup);
  const kept = match ?? (group ? (section.cloneNode() as HTMLElement) : section);
  old.delete(kept);
  builtAs.set(kept, markup);
  if (group) patch(kept, [...section.children] as HTMLElement[]);
  return kept;
}

// Roles and accessible names, in the plain cases where they are sure to be what Playwright computes.
import { type AnyElement, attribute, childrenOf, closest, isElement, isText, tidy } from './elements';

const IMPLICIT: Record<string, string> = {
  button: 'button,input[type=submit],input[type=button]',
  checkbox: 'input[type=checkbox]',
  textbox: 'textarea,input:is(:not([type]),[type=text],[type=email],[type=url],[type=tel]):not([list])',
};
const NAMED = ['button', 'checkbox', 'textbox', 'switch', 'tab', 'menuitem', 'menuitemcheckbox', 'menuitemradio', 'option'];
export const ROLES = Object.fromEntries(NAMED.map(role => [role, [IMPLICIT[role], `[role=${role}]`].filter(Boolean).join()]));
const MOST_NODES = 30;

export function roleOf(element: Element): string {
  const role = attribute(element, 'role') || Object.keys(IMPLICIT).find(each => element.matches(IMPLICIT[each]));
  return role && NAMED.includes(role) ? role : '';
}

// Null where ABE cannot be sure.
export function nameFor(element: AnyElement): string | null {
  if (closest(element, '[aria-hidden=true]') || element.hasAttribute('aria-labelledby')) return null;
  if (attribute(element, 'aria-label').trim()) return tidy(attribute(element, 'aria-label'), 300);
  if (element.matches('input[type=submit],input[type=button]')) return element.labels?.length ? null : tidy(element.value, 300);
  const labels = [...element.labels ?? []], isField = element.matches('input,textarea,[role=textbox]');
  const named = labels.length === 1 && isField ? labels[0] : labels.length || isField ? null : element;
  let left = MOST_NODES;
  const contentOf = (box: Element): string | null => {
    if (['::before', '::after'].some(part => !/^(none|normal|"")$/.test(getComputedStyle(box, part).content))) return null;
    const parts = [...childrenOf(box)].map(textOf);
    return parts.includes(null) ? null : parts.join('');
  };
  const textOf = (node: Node): string | null => {
    if (left-- < 0) return null;
    if (!isElement(node)) return isText(node) ? node.data : '';
    const { display, visibility } = getComputedStyle(node);
    if (node === element || display === 'none' || attribute(node, 'aria-hidden') === 'true') return node === element ? ' ' : '';
    if (visibility !== 'visible' || node.matches('[aria-label],[aria-labelledby],[title],[alt],title,input,select,textarea,[role]:not(svg)')) return null;
    const content = contentOf(node);
    return content === null || (display === 'inline' && node.localName !== 'br') ? content : ` ${content} `;
  };
  const content = named && contentOf(named);
  return content && !/[\u00a0\u00ad\u200b]/.test(content) ? tidy(content, 300) : null;
}

// Describes fields, and tells which of them make one form.
import {
  type AnyElement, attribute, BUTTONS, CLICKABLE, closest, contains, DIALOGS, FIELDS, FURNITURE, isVisible, parentOf, queryAll,
  submits, tidy,
} from './elements';
import { type Cache, inside, remembered } from './selectors';

export type Field = Record<string, string | string[] | number | boolean | undefined>;

const MARKED = '[class*=error],[class*=invalid],[class*=failed],[class*=danger]:not(a,button),[class*=negative]';
const MOST_LEVELS = 5;
const FEWEST_TOOLS = 5;

// As with a trap for robots, or the twin that a custom list keeps for its form.
export function isKeptFromPeople(field: AnyElement, style: CSSStyleDeclaration): boolean {
  if (!field.matches('input:not([type=checkbox],[type=radio],[type=file]),select')) return false;
  const isSkipped = field.tabIndex === -1 && field.localName === 'input' && (style.opacity === '0' || attribute(field, 'aria-hidden') === 'true');
  return isSkipped || field.getBoundingClientRect().right + scrollX < -500;
}

// A list that is no `<select>`, and has to be opened.
export const isCustomList = (element: Element) =>
  element.matches('[role=combobox],[aria-haspopup=listbox]') && !element.matches(FIELDS) &&
  ![...element.querySelectorAll('input')].some(isVisible);

// Empty unless the field is marked as wrong.
function complaintAbout(field: AnyElement): string {
  let box: Element | null = field, marked: Element | null = null;
  for (let level = 0; box && level < 3 && !marked && box.querySelectorAll(FIELDS).length <= 1; level++, box = parentOf(box)) {
    marked = box.matches(MARKED) ? box : [...box.querySelectorAll(MARKED)].find(each => isVisible(each) && each.textContent.trim()) ?? null;
  }
  if (!marked && !field.matches('[aria-invalid=true],:user-invalid')) return '';
  const ids = `${attribute(field, 'aria-errormessage')} ${attribute(field, 'aria-describedby')}`.split(' ').filter(Boolean);
  const texts = ids.map(id => (field.getRootNode() as Document | ShadowRoot).getElementById(id)?.textContent);
  return tidy([field.validationMessage, ...texts, marked !== field && marked?.textContent].filter(Boolean).join(' '), 200) || 'invalid';
}

export const complaints = () => queryAll(`[role=alert],${MARKED}`).slice(0, 50)
  .filter(each => isVisible(each) && !each.matches(FIELDS) && !each.querySelector(FIELDS))
  .map(each => tidy(each.textContent, 200)).filter(Boolean);

export function describeField(element: AnyElement): Field {
  // It takes keys, but keeps its text to itself, so it can only be added to.
  const isOpaque = element.matches('[role=textbox]:not(input,textarea)') && !element.isContentEditable;
  const type = element.isContentEditable || isOpaque ? 'editor' : element.readOnly || !element.matches(FIELDS) ? 'picker' : element.type;
  // A custom list may keep the `<select>` that it stands for.
  const kept = type === 'picker' ? element.querySelector('select') : null;
  const field: Field = { type, value: tidy((kept?.value ?? element.value ?? element.textContent).toString().replace(/\u200b/g, ''), 200) };
  for (const name of ['name', 'id', 'placeholder', 'pattern', 'min', 'max', 'step', 'autocomplete', 'inputmode', 'accept']) {
    if (attribute(element, name)) field[name] = attribute(element, name).slice(0, 200);
  }
  field.required = element.required || kept?.required || attribute(element, 'aria-required') === 'true';
  field.is_code = (/mono/i.test(getComputedStyle(element).fontFamily) && (type === 'editor' || !element.spellcheck)) ||
    /\b(code|json)\b/i.test(attribute(element, 'class'));
  field.is_opaque = isOpaque;
  field.checked = Boolean(element.checked);
  field.invalid = element.validity?.valid === false;
  field.complaint = complaintAbout(element);
  field.suggests = element.matches('[role=combobox],[aria-autocomplete=list],[aria-autocomplete=both]');
  if (Number(element.minLength) > 0) field.min_length = element.minLength;
  if (Number(element.maxLength) > 0) field.max_length = element.maxLength;
  const options = [...(element.options ?? element.list?.options ?? [])].filter(option => !option.disabled);
  field.options = options.slice(0, 12).map(option => option.value.slice(0, 200));
  field.option_labels = options.slice(0, 12).map(option => tidy(option.label));
  return field;
}

// The form of a field, or else the smallest box that holds it together with a button.
export function groupOf(field: AnyElement, cache: Cache): Element | null {
  if (field.form ?? closest(field, 'form')) return field.form ?? closest(field, 'form');
  if (closest(field, 'li,tr') && field.matches('[type=checkbox]')) return null;
  // Its pickers have buttons too, and its Save stands far from the fields.
  const dialog = closest(field, DIALOGS);
  if (dialog) return dialog;
  // A custom element around one field is that field, whatever buttons it has.
  let own: Element = field;
  for (let root; (root = own.getRootNode()) instanceof ShadowRoot && inside(root.host, FIELDS, cache).length === 1 &&
    root.host.getBoundingClientRect().height < field.getBoundingClientRect().height + 60;) own = root.host;
  let box = parentOf(own);
  for (let level = 0; box && level < MOST_LEVELS; box = parentOf(box)) {
    const buttons = inside(box, BUTTONS, cache).values().filter(isVisible).take(5).toArray();
    if (buttons.length) return buttons.length <= 4 ? box : null;
    if (box.localName !== 'slot' && !box.shadowRoot) level++;
  }
  return null;
}

// A dialog's Save often stands in its footer, outside the form.
export function isServedBy(group: Element, button: Element, cover: Element | null, cache: Cache): boolean {
  if (group.localName !== 'form') return contains(group, button);
  // An app's whole frame can look like a backdrop, but it holds the menu.
  const dialog = closest(group, DIALOGS) ?? (cover && inside(cover, FURNITURE, cache).length ? null : cover);
  return dialog !== null && contains(dialog, group) && contains(dialog, button) && ![...(group as HTMLFormElement).elements].some(submits) &&
    Boolean(group.compareDocumentPosition(button) & Node.DOCUMENT_POSITION_FOLLOWING);
}

// A row of many buttons beside a field for long text.
export function isInToolbar(element: Element, cache: Cache): boolean {
  const isNamedSo = (node: Element) => /toolbar/i.test(`${node.localName} ${attribute(node, 'role')} ${attribute(node, 'class')}`);
  const servesAnEditor = (bar: Element) => {
    const box = bar.parentElement?.parentElement ?? bar;
    return inside(box, 'textarea,[contenteditable],iframe', cache).length > 0 && !bar.querySelector('[type=submit]') &&
      inside(bar, `${CLICKABLE},[tabindex]`, cache).length >= FEWEST_TOOLS;
  };
  const bars = remembered(cache, 'toolbars', (): Cache => new Map());
  return Boolean(closest(parentOf(element), node => remembered(bars, node, () => isNamedSo(node) && servesAnEditor(node))));
}

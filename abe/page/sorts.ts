// Tells which sorts an element belongs to.
import { attribute, CLICKABLE, FIELDS, FURNITURE } from './elements';
import { remembered } from './selectors';

export const STATES = [':disabled', '[aria-disabled=true]', '[aria-invalid=true]', '[aria-busy=true]'];
export const SORTS = {
  unseen: 'script,style,noscript,template',
  field: FIELDS,
  control: `${CLICKABLE},${FIELDS}`,
  furniture: FURNITURE,
  alert: '[role=alert],[role=alertdialog],[aria-live=assertive]',
  literal: 'pre,code,samp,kbd',
  editable: '[contenteditable]',
  link: 'a[href]',
  busy: 'progress:not([value]),[role=progressbar]:not([aria-valuenow]),[aria-busy=true]',
  stated: STATES.join(),
  ticked: ':checked,[aria-pressed=true],[aria-checked=true]',
  picture: 'img,svg,canvas,video,iframe,embed,object',
  folded: 'details:not([open])',
  styled: '[style]',
  slider: '[role=slider],[role=spinbutton]',
};
export type Sorts = Record<keyof typeof SORTS, boolean>;

// Each attribute that the selectors ask about, with "=" if its value matters too.
const TELLING = new Map([...Object.values(SORTS).join().matchAll(/\[([\w-]+)(=?)/g)].map(([, name, equals]) => [name, equals] as const).sort());
const sortsOfLookAlikes = new Map<string, Sorts>();

// Matching costs far more than remembering what the same tag with the same telling attributes has matched.
export function sortsOf(element: Element, tag: string): Sorts {
  let key = tag;
  for (const name of element.getAttributeNames()) {
    if (TELLING.has(name)) key += TELLING.get(name) ? ` ${name}=${attribute(element, name)}` : ` ${name}`;
  }
  const canHaveState = 'disabled' in element || tag.includes('-');
  if (canHaveState) key += ` ${element.matches(':disabled')} ${element.matches(':checked')}`;
  return remembered(sortsOfLookAlikes, key, () => Object.fromEntries(Object.entries(SORTS).map(([sort, css]) => [sort, element.matches(css)])) as Sorts);
}

// Tells which sorts an element belongs to.
import { attribute, CLICKABLE, DIALOGS, FIELDS, FURNITURE } from './elements';
import { remembered } from './selectors';

const SORTS = {
  unseen: 'script,style,noscript,template',
  field: FIELDS,
  control: `${CLICKABLE},${FIELDS}`,
  slider: '[role=slider],[role=spinbutton]',
  link: 'a[href],[role=link]',
  option: '[role=menuitem],[role=menuitemcheckbox],[role=menuitemradio],[role=option],[role=tab]',
  picture: 'img,svg,canvas,video,iframe,embed,object,[role=img]',
  furniture: FURNITURE,
  menu: 'nav,aside,[role=navigation],[role=banner],[role=contentinfo]', // which is furniture even inside a section
  section: 'main,article,section,form,li,dialog,[role=main],[role=dialog]',
  row: 'li,tr,[role=row],[role=listitem]',
  overlay: `${DIALOGS},[role=menu],[role=listbox],[role=tooltip]`,
  alert: '[role=alert],[role=alertdialog],[aria-live=assertive]',
  status: '[role=status]',
  literal: 'pre,code,samp,kbd',
  editable: '[contenteditable]',
  folded: 'details:not([open])',
  busy: 'progress:not([value]),[role=progressbar]:not([aria-valuenow]),[aria-busy=true]',
  disabled: ':disabled,[aria-disabled=true]',
  checked: ':checked,[aria-pressed=true],[aria-checked=true]',
  selected: '[aria-selected=true]',
  invalid: '[aria-invalid=true]',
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

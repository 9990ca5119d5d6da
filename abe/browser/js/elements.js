// Small questions about elements, across shadow roots.
const MOST_ELEMENTS = 12000;
const MOST_LIKE_SHAPES = 6;
const shadowRoots = new Set();
wrap(Element.prototype, 'attachShadow', (attach, self, values) => {
  const root = Reflect.apply(attach, self, values);
  if (root.mode === 'open') shadowRoots.add(new WeakRef(root));
  return root;
});

const tidy = (text, length = 80) => String(text ?? '').slice(0, 2000).replace(/\s+/g, ' ').trim().slice(0, length);
// Never ends within a long word, which may be a secret that could then not be recognised.
function wholeWords(text, length) {
  const longer = tidy(text, length + 1);
  return longer.length > length ? longer.slice(0, length).replace(/\s*[!-~]{8,}$/, '').trim() : longer;
}
const parentOf = node => node.assignedSlot ?? node.parentElement ?? node.getRootNode().host ?? null;
// A field named "id" or "action" hides that property of its form, so attributes are read instead.
const attribute = (element, name) => Element.prototype.getAttribute.call(element, name) ?? '';

function closest(element, test) {
  for (let node = element; node; node = parentOf(node)) {
    if (typeof test === 'string' ? node.matches(test) : test(node)) return node;
  }
  return null;
}
const contains = (outer, inner) => Boolean(closest(inner, node => node === outer));

function roots() {
  const found = [document];
  for (const reference of shadowRoots) {
    const root = reference.deref();
    if (!root) shadowRoots.delete(reference);
    else if (root.host.isConnected) found.push(root);
  }
  return found;
}
const queryAll = css => roots().flatMap(root => [...root.querySelectorAll(css)]);

// A chart draws thousands of shapes side by side, and the first few that are alike stand for the rest.
function withoutLikeShapes(children) {
  const counts = new Map();
  return children.filter(child => {
    if (child.nodeType !== 1 || (child.firstChild && child.textContent.trim())) return true;
    const kind = child.localName + child.getAttribute('class') + child.getAttribute('role') + child.getAttribute('href') + child.getAttribute('aria-label');
    return counts.set(kind, (counts.get(kind) ?? 0) + 1).get(kind) <= MOST_LIKE_SHAPES;
  });
}

function childrenOf(element) {
  if (element.shadowRoot) return element.shadowRoot.childNodes;
  const assigned = element.localName === 'slot' ? element.assignedNodes() : [];
  if (assigned.length) return assigned;
  // Much quicker than going through `childNodes`.
  const children = [];
  for (let child = element.firstChild; child; child = child.nextSibling) children.push(child);
  const isDrawing = children.length > MOST_LIKE_SHAPES && element instanceof SVGElement && element.localName !== 'foreignObject';
  return isDrawing ? withoutLikeShapes(children) : children;
}

function isVisible(element) {
  if (!element.checkVisibility({ visibilityProperty: true })) return false;
  const box = element.getBoundingClientRect();
  return box.width > 0 && box.height > 0;
}

const isDisabled = element => element.matches(':disabled') || Boolean(closest(element, '[aria-disabled=true],[inert]'));

function childFrames() {
  return queryAll('iframe,frame').slice(0, 10).flatMap(element => {
    try {
      const abe = element.contentWindow.__abe;
      return abe && isVisible(element) ? [{ element, abe }] : [];
    } catch {
      return []; // of another origin
    }
  });
}

function elementAt(x, y) {
  let element = document.elementFromPoint(x, y);
  for (let inner; (inner = element?.shadowRoot?.elementFromPoint(x, y)) && inner !== element;) element = inner;
  return element;
}

// A point at which a click lands on the element, or null if it is covered or out of view.
function pointOn(element) {
  for (const box of [...element.getClientRects()].slice(0, 3)) {
    const left = Math.max(box.left, 0), right = Math.min(box.right, innerWidth);
    const top = Math.max(box.top, 0), bottom = Math.min(box.bottom, innerHeight);
    if (left >= right || top >= bottom) continue;
    for (const [across, down] of [[0.5, 0.5], [0.15, 0.5], [0.85, 0.5], [0.5, 0.15], [0.5, 0.85]]) {
      const point = { x: left + (right - left) * across, y: top + (bottom - top) * down };
      const hit = elementAt(point.x, point.y);
      if (hit && (contains(element, hit) || hit.closest('label')?.control === element)) return point;
    }
  }
  return null;
}

function ownLabel(label) {
  const copy = [...label.childNodes].filter(node => !node.matches?.('select,textarea,input,button'));
  return copy.map(node => node.textContent).join(' ');
}

// All that it is called, the likeliest to be read first.
function namesOf(element) {
  const root = element.getRootNode();
  const isButton = element.matches('input[type=submit],input[type=button],input[type=reset]');
  const isField = element.matches('input,select,textarea') || element.isContentEditable;
  return [
    attribute(element, 'aria-label'),
    attribute(element, 'aria-labelledby').split(' ').map(id => root.getElementById?.(id)?.textContent ?? '').join(' '),
    element.labels?.[0] && ownLabel(element.labels[0]),
    isButton ? element.value : !isField && (element.innerText ?? element.textContent),
    attribute(element, 'placeholder'),
    attribute(element, 'title'),
    attribute(element, 'alt') || element.querySelector('img[alt]')?.alt,
    attribute(element, 'name'),
    !isField && element.querySelector('svg title')?.textContent,
    !isField && element.querySelector('[aria-label]')?.getAttribute('aria-label'),
  ].map(name => tidy(name || '', 300)).filter(Boolean);
}

const labelOf = element => namesOf(element)[0]?.slice(0, 60).trim() ?? '';

// Made by `make page` from the TypeScript beside it. Do not edit.
// Includes dom-accessibility-api:
//
// MIT License
//
// Copyright (c) 2020 Sebastian Silbermann
//
// Permission is hereby granted, free of charge, to any person obtaining a copy
// of this software and associated documentation files (the "Software"), to deal
// in the Software without restriction, including without limitation the rights
// to use, copy, modify, merge, publish, distribute, sublicense, and/or sell
// copies of the Software, and to permit persons to whom the Software is
// furnished to do so, subject to the following conditions:
//
// The above copyright notice and this permission notice shall be included in all
// copies or substantial portions of the Software.
//
// THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR
// IMPLIED, INCLUDING BUT NOT LIMITED TO THE WARRANTIES OF MERCHANTABILITY,
// FITNESS FOR A PARTICULAR PURPOSE AND NONINFRINGEMENT. IN NO EVENT SHALL THE
// AUTHORS OR COPYRIGHT HOLDERS BE LIABLE FOR ANY CLAIM, DAMAGES OR OTHER
// LIABILITY, WHETHER IN AN ACTION OF CONTRACT, TORT OR OTHERWISE, ARISING FROM,
// OUT OF OR IN CONNECTION WITH THE SOFTWARE OR THE USE OR OTHER DEALINGS IN THE
// SOFTWARE.
(() => {
  // abe/page/native.ts
  var native = {
    setTimeout: window.setTimeout.bind(window),
    clearTimeout: window.clearTimeout.bind(window),
    frame: window.requestAnimationFrame.bind(window),
    listen: EventTarget.prototype.addEventListener,
    stringify: JSON.stringify,
    now: performance.now.bind(performance),
    date: Date.now,
    post: MessagePort.prototype.postMessage,
    source: Function.prototype.toString,
    replaceState: history.replaceState.bind(history),
    Promise
  };
  function wrap(owner, name, apply) {
    if (typeof owner?.[name] === "function") owner[name] = new Proxy(owner[name], { apply });
  }

  // abe/page/elements.ts
  var FIELDS = "input:not([type=hidden],[type=submit],[type=button],[type=reset],[type=image]),select,textarea,[contenteditable]:not([contenteditable=false]),[role=textbox][aria-multiline=true]:not([contenteditable],[aria-readonly=true],:has(textarea,[contenteditable]))";
  var BUTTONS = "button,input[type=submit],input[type=button],input[type=image],[role=button]";
  var CLICKABLE = `${BUTTONS},a[href],area[href],summary,[onclick],[role=link],[role=tab],[role=menuitem],[role=menuitemcheckbox],[role=menuitemradio],[role=option],[role=checkbox],[role=radio],[role=switch],[role=treeitem],[role=combobox]`;
  var LISTS = "[role=menu],[role=listbox]";
  var DIALOGS = "dialog[open],[role=dialog],[role=alertdialog],[aria-modal=true]";
  var FURNITURE = "header,nav,footer,aside,[role=banner],[role=navigation],[role=contentinfo]";
  var ROWS = "li,tr,[role=row],[role=listitem],[role=option]";
  var MOST_ELEMENTS = 12e3;
  var MOST_LIKE_SHAPES = 6;
  var shadowRoots = /* @__PURE__ */ new Set();
  function installElements() {
    wrap(Element.prototype, "attachShadow", (attach, self, values) => {
      const root = Reflect.apply(attach, self, values);
      if (root.mode === "open") shadowRoots.add(new WeakRef(root));
      return root;
    });
  }
  var isElement = (node) => node.nodeType === 1;
  var isText = (node) => node.nodeType === 3;
  var tidy = (text, length = 80) => String(text ?? "").slice(0, 2e3).replace(/\s+/g, " ").trim().slice(0, length);
  function wholeWords(text, length) {
    const longer = tidy(text, length + 1);
    return longer.length > length ? longer.slice(0, length).replace(/\s*[!-~]{8,}$/, "").trim() : longer;
  }
  var rootOf = (node) => node.getRootNode();
  var parentOf = (node) => node.assignedSlot ?? node.parentElement ?? rootOf(node).host ?? null;
  var attribute = (element, name) => Element.prototype.getAttribute.call(element, name) ?? "";
  function closest(element, test) {
    for (let node = element; node; node = parentOf(node)) {
      if (typeof test === "string" ? node.matches(test) : test(node)) return node;
    }
    return null;
  }
  var contains = (outer, inner) => Boolean(closest(inner, (node) => node === outer));
  function roots() {
    const found = [document];
    for (const reference of shadowRoots) {
      const root = reference.deref();
      if (!root) shadowRoots.delete(reference);
      else if (root.host.isConnected) found.push(root);
    }
    return found;
  }
  var queryAll = (css) => roots().flatMap((root) => [...root.querySelectorAll(css)]);
  function countIn(counts, key) {
    const count = (counts.get(key) ?? 0) + 1;
    counts.set(key, count);
    return count;
  }
  function withoutLikeShapes(children) {
    const counts = /* @__PURE__ */ new Map();
    return children.filter((child) => {
      if (!isElement(child) || child.firstChild && child.textContent.trim()) return true;
      const kind = child.localName + child.getAttribute("class") + child.getAttribute("role") + child.getAttribute("href") + child.getAttribute("aria-label");
      return countIn(counts, kind) <= MOST_LIKE_SHAPES;
    });
  }
  function childrenOf(element) {
    if (element.shadowRoot) return element.shadowRoot.childNodes;
    const assigned = element.localName === "slot" ? element.assignedNodes() : [];
    if (assigned.length) return assigned;
    const children = [];
    for (let child = element.firstChild; child; child = child.nextSibling) children.push(child);
    const isDrawing = children.length > MOST_LIKE_SHAPES && element instanceof SVGElement && element.localName !== "foreignObject";
    return isDrawing ? withoutLikeShapes(children) : children;
  }
  function isVisible(element) {
    if (!element.checkVisibility({ visibilityProperty: true })) return false;
    const box = element.getBoundingClientRect();
    return box.width > 0 && box.height > 0;
  }
  var isDisabled = (element) => element.matches(":disabled") || Boolean(closest(element, "[aria-disabled=true],[inert]"));
  var submits = (element) => /^(submit|image)$/.test(element.type ?? "");
  var countControls = () => queryAll(`${CLICKABLE},${FIELDS}`).slice(0, 2e3).filter(isVisible).length;
  function childFrames() {
    return queryAll("iframe,frame").slice(0, 10).flatMap((element) => {
      try {
        const abe = element.contentWindow?.__abe;
        return abe && isVisible(element) ? [{ element, abe }] : [];
      } catch {
        return [];
      }
    });
  }
  function elementAt(x, y) {
    let element = document.elementFromPoint(x, y);
    for (let inner; (inner = element?.shadowRoot?.elementFromPoint(x, y)) && inner !== element; ) element = inner;
    return element;
  }
  function pointOn(element) {
    for (const box of [...element.getClientRects()].slice(0, 3)) {
      const left = Math.max(box.left, 0), right = Math.min(box.right, innerWidth);
      const top2 = Math.max(box.top, 0), bottom = Math.min(box.bottom, innerHeight);
      if (left >= right || top2 >= bottom) continue;
      for (const [across, down] of [[0.5, 0.5], [0.15, 0.5], [0.85, 0.5], [0.5, 0.15], [0.5, 0.85]]) {
        const point = { x: left + (right - left) * across, y: top2 + (bottom - top2) * down };
        const hit = elementAt(point.x, point.y);
        if (hit && (contains(element, hit) || hit.closest("label")?.control === element)) return point;
      }
    }
    return null;
  }
  function ownLabel(label) {
    const copy = [...label.childNodes].filter((node) => !(isElement(node) && node.matches("select,textarea,input,button")));
    return copy.map((node) => node.textContent).join(" ");
  }
  function shownText(element, depth = 0) {
    const isComposed = element.shadowRoot ?? (element.getRootNode() !== document && (element.localName === "slot" || element.querySelector("slot")));
    if (!isComposed || depth > 8) return element.innerText ?? element.textContent;
    const isShown = (node) => node.localName === "slot" || node.checkVisibility();
    const parts = [...childrenOf(element)].map((node) => isText(node) ? node.data : isElement(node) && isShown(node) ? shownText(node, depth + 1) : "");
    return parts.join(" ");
  }
  function nameOfHost(element) {
    const heightOf2 = (each) => each.getBoundingClientRect().height;
    for (let host = rootOf(element).host; host && heightOf2(host) < heightOf2(element) + 40; host = rootOf(host).host) {
      const { label } = host;
      const name = attribute(host, "aria-label") || attribute(host, "title") || (typeof label === "string" ? label : "");
      if (name) return name;
    }
    return "";
  }
  function namesOf(element) {
    const root = rootOf(element);
    const isButton = element.matches("input[type=submit],input[type=button],input[type=reset]");
    const isField = element.matches("input,select,textarea") || element.isContentEditable;
    return [
      attribute(element, "aria-label"),
      attribute(element, "aria-labelledby").split(" ").map((id) => root.getElementById?.(id)?.textContent ?? "").join(" "),
      element.labels?.[0] && ownLabel(element.labels[0]),
      isButton ? element.value : !isField && shownText(element),
      attribute(element, "placeholder"),
      attribute(element, "title"),
      attribute(element, "alt") || element.querySelector("img[alt]")?.alt,
      nameOfHost(element),
      attribute(element, "name"),
      !isField && element.querySelector("svg title")?.textContent,
      !isField && element.querySelector("[aria-label]")?.getAttribute("aria-label")
    ].map((name) => tidy(name || "", 300)).filter(Boolean);
  }
  var labelOf = (element) => namesOf(element)[0]?.slice(0, 60).trim() ?? "";

  // abe/page/roles.ts
  var IMPLICIT = {
    button: "button,input[type=submit],input[type=button]",
    checkbox: "input[type=checkbox]",
    textbox: "textarea,input:is(:not([type]),[type=text],[type=email],[type=url],[type=tel]):not([list])"
  };
  var NAMED = ["button", "checkbox", "textbox", "switch", "tab", "menuitem", "menuitemcheckbox", "menuitemradio", "option"];
  var ROLES = Object.fromEntries(NAMED.map((role) => [role, [IMPLICIT[role], `[role=${role}]`].filter(Boolean).join()]));
  var MOST_NODES = 30;
  function roleOf(element) {
    const role = attribute(element, "role") || Object.keys(IMPLICIT).find((each) => element.matches(IMPLICIT[each]));
    return role && NAMED.includes(role) ? role : "";
  }
  function nameFor(element) {
    if (closest(element, "[aria-hidden=true]") || element.hasAttribute("aria-labelledby")) return null;
    if (attribute(element, "aria-label").trim()) return tidy(attribute(element, "aria-label"), 300);
    if (element.matches("input[type=submit],input[type=button]")) return element.labels?.length ? null : tidy(element.value, 300);
    const labels = [...element.labels ?? []], isField = element.matches("input,textarea,[role=textbox]");
    const named = labels.length === 1 && isField ? labels[0] : labels.length || isField ? null : element;
    let left = MOST_NODES;
    const contentOf = (box) => {
      if (["::before", "::after"].some((part) => !/^(none|normal|"")$/.test(getComputedStyle(box, part).content))) return null;
      const parts = [...childrenOf(box)].map(textOf2);
      return parts.includes(null) ? null : parts.join("");
    };
    const textOf2 = (node) => {
      if (left-- < 0) return null;
      if (!isElement(node)) return isText(node) ? node.data : "";
      const { display, visibility } = getComputedStyle(node);
      if (node === element || display === "none" || attribute(node, "aria-hidden") === "true") return node === element ? " " : "";
      if (visibility !== "visible" || node.matches("[aria-label],[aria-labelledby],[title],[alt],title,input,select,textarea,[role]:not(svg)")) return null;
      const content2 = contentOf(node);
      return content2 === null || display === "inline" && node.localName !== "br" ? content2 : ` ${content2} `;
    };
    const content = named && contentOf(named);
    return content && !/[\u00a0\u00ad\u200b]/.test(content) ? tidy(content, 300) : null;
  }

  // abe/page/selectors.ts
  var quote = (text) => `"${text.replace(/["\\]/g, "\\$&").replace(/\n/g, "\\a ")}"`;
  var MANY_MATCHES = 100;
  var MOST_INSIDE = 3e3;
  var BY_ROLE = /^role=(\w+)\[name="((?:[^"\\]|\\.)*)"\]$/;
  var STATE_CLASS = /(^|[-_])(active|selected|open|opened|closed|focus|focused|hover|hovered|current|checked|expanded|collapsed|disabled|show|shown|visible|completed|editing|dirty|pristine|touched|untouched|valid|invalid|empty)$/i;
  var isStable = (name) => /^[a-z][a-z_-]{0,50}\d?$/i.test(name) && !/^(css|sc|jsx|svelte|ng|emotion)-/.test(name) && !/[A-Z].?[A-Z].*[a-z]|__[A-Za-z]{5}$|[a-f]{7}/.test(name) && !/^[a-z]{1,2}\d$/i.test(name);
  var stableOfClasses = /* @__PURE__ */ new Map();
  function stableClasses(element) {
    const classes = attribute(element, "class");
    if (stableOfClasses.size > 5e3) stableOfClasses.clear();
    if (!stableOfClasses.has(classes)) stableOfClasses.set(classes, [...element.classList].filter((name) => isStable(name) && !STATE_CLASS.test(name)));
    return stableOfClasses.get(classes) ?? [];
  }
  function textOf(element) {
    if (element.matches("input[type=submit],input[type=button]")) return element.value ?? "";
    return element.textContent + (element.shadowRoot?.textContent ?? "");
  }
  function remembered(cache, key, work) {
    if (!cache.has(key)) cache.set(key, work());
    return cache.get(key);
  }
  function byAncestor(css) {
    const found = /* @__PURE__ */ new Map();
    for (const element of queryAll(css).slice(0, MOST_INSIDE)) {
      for (let box = parentOf(element); box; box = parentOf(box)) remembered(found, box, () => []).push(element);
    }
    return found;
  }
  function inside(box, css, cache) {
    if (remembered(cache, roots, roots).length > 1) return remembered(cache, `above ${css}`, () => byAncestor(css)).get(box) ?? [];
    return remembered(remembered(cache, `inside ${css}`, () => /* @__PURE__ */ new Map()), box, () => [...box.querySelectorAll(css)]);
  }
  function matching(css, text, cache = /* @__PURE__ */ new Map()) {
    const [, role, name] = BY_ROLE.exec(css) ?? [];
    if (role && role in ROLES) {
      const plain = name.replace(/\\(.)/g, "$1"), names2 = remembered(cache, "names", () => /* @__PURE__ */ new Map());
      return matching(ROLES[role], void 0, cache).filter((each) => roleOf(each) === role && remembered(names2, each, () => nameFor(each)) === plain);
    }
    const wanted = text?.toLowerCase();
    const holds = (element, part) => remembered(cache, element, () => tidy(textOf(element), 2e3).toLowerCase()).includes(part);
    return remembered(cache, `all ${css}`, () => queryAll(css)).values().filter((element) => (!wanted || holds(element, wanted)) && isVisible(element));
  }
  function* descriptions(element, byText) {
    const tag = CSS.escape(element.localName);
    const by = (name2) => `${tag}[${name2}=${quote(attribute(element, name2))}]`;
    const has = (name2) => attribute(element, name2) && attribute(element, name2).length <= 200;
    for (const name2 of ["data-testid", "data-test", "data-cy"]) if (has(name2)) yield [by(name2)];
    if (isStable(attribute(element, "id"))) yield [`#${attribute(element, "id")}`];
    const isField = element.matches("input,select,textarea") || element.isContentEditable;
    if (has("name") && isField && !/\d{3}|:/.test(element.name ?? "")) {
      const isChoice = element.matches("[type=radio],[type=checkbox],[type=submit]") && has("value");
      yield [by("name") + (isChoice ? `[value=${quote(element.value ?? "")}]` : "")];
    }
    const name = byText && roleOf(element) ? nameFor(element) : null;
    if (name && name.length <= 40 && !/\d|>>/.test(name)) yield [`role=${roleOf(element)}[name=${quote(name)}]`];
    const classes = stableClasses(element).slice(0, 2).map((name2) => `.${name2}`).join("");
    const role = has("role") ? `[role=${quote(attribute(element, "role"))}]` : "";
    const whole = !byText || isField || element.matches("[role=combobox],[role=slider],[role=spinbutton]") ? "" : wholeWords(textOf(element), 40);
    const words = whole.replace(/[\s([]*\d.*/, "");
    const base = element.matches("a,button,summary") ? tag : tag + (role || classes);
    const isText2 = whole && !role && !element.matches("a,button,summary,input");
    const marks2 = [...["aria-label", "title"].filter(has).map(by), .../edit/i.test(classes) ? [tag + classes] : []];
    for (const css of isText2 ? marks2 : []) if (queryAll(css).length === 1) yield [css];
    if (words.length >= 3 && words !== whole) yield [base, words];
    if (whole) yield [base, whole];
    for (const name2 of ["aria-label", "placeholder", "title", "alt"]) if (has(name2)) yield [by(name2)];
    if (element.matches("input[type=submit],input[type=button]") && has("value")) yield [by("value")];
    if (classes || role) yield [tag + (classes || role)];
    const typed = has("type") ? by("type") : element.isContentEditable ? `${tag}[contenteditable]` : tag;
    const anchor = element.parentElement?.closest("[id]");
    if (anchor && isStable(attribute(anchor, "id"))) yield [`#${attribute(anchor, "id")} ${typed}`];
    yield [typed];
  }
  function selectorFor(element, cache = /* @__PURE__ */ new Map(), byText = true) {
    let best = null;
    for (const [css, text] of descriptions(element, byText)) {
      const written = text ? `${css}:has-text(${quote(text)})` : css;
      const first = remembered(cache, written, () => matching(css, text, cache).take(MANY_MATCHES).toArray());
      const found = first.length < MANY_MATCHES || first.includes(element) ? first : remembered(cache, `every ${written}`, () => matching(css, text, cache).toArray());
      const index = found.indexOf(element);
      if (index === 0 || index < 0 && !text && !isVisible(element)) return written;
      if (index > 0 && (!best || found.length < best.count)) best = { count: found.length, index, written };
      if (best && css === element.localName && !text) break;
    }
    return best ? `${best.written}${BY_ROLE.test(best.written) ? "" : ":visible"} >> nth=${best.index}` : element.localName;
  }
  function selectorByRole(element) {
    const isLink = element.matches("a[href]:not([role])");
    const role = isLink ? "link" : roleOf(element), name = role && nameFor(element);
    if (!name || name.length > 60 || /\d/.test(name)) return "";
    const selector = `role=${role}[name=${quote(name)}]`;
    const first = isLink ? matching("a[href]").find((each) => nameFor(each) === name) : matching(selector).next().value;
    return first === element ? selector : "";
  }
  function linkSelector(element, address) {
    const absolute = address.startsWith(`${location.origin}/`);
    if (absolute && address.length === location.origin.length + 1) return selectorFor(element);
    return `${element.localName}[href${absolute ? "$" : ""}=${quote(address.slice(absolute ? location.origin.length : 0))}]`;
  }
  function find(whole, evenHidden, label) {
    const [, scope, word, selector = ""] = /^(?:([\w.-]+):has-text\("([a-z]+)"\) >> (?!nth=))?(.*)$/s.exec(whole) ?? [];
    const rows = scope && matching(scope, word).toArray();
    const [, css = "", text, index] = /^(.*?)(?::has-text\("((?:[^"\\]|\\.)*)"\))?(?:(?::visible|(?<=^role=.*"\])) >> nth=(\d+))?$/s.exec(selector) ?? [];
    const all = matching(css, text?.replace(/\\(.)/g, "$1")).filter((each) => !rows || rows.some((row) => row.contains(each))).take(Number(index ?? 50) + 1).toArray();
    const found = label && !index && all.find((each) => labelOf(each) === label) || all[Number(index ?? 0)];
    return found ?? (evenHidden && !BY_ROLE.test(css) ? queryAll(css)[0] : null);
  }

  // abe/page/cards.ts
  var HEADINGS = "h1,h2,h3,h4,h5,h6,[role=heading],legend,caption";
  var WIDEST_HANDLE = 64;
  var MOST_TITLES = 12;
  var MOST_LEVELS = 4;
  var kindOf = (element) => `${element.localName}.${stableClasses(element)[0] ?? ""}`;
  function ownText(element) {
    if (element.matches("input[type=text],input:not([type]),textarea")) return tidy(element.value, 200);
    let run = "";
    for (let child = (element.shadowRoot ?? element).firstChild; child && (child.nodeType !== 1 || !run.trim()); child = child.nextSibling) {
      if (isText(child)) run += child.data;
    }
    return tidy(run || attribute(element, "alt"), 200);
  }
  function textsIn(box, counts = () => true) {
    const inner = [box, ...box.querySelectorAll("*"), ...box.shadowRoot?.querySelectorAll("*") ?? []];
    return inner.slice(0, 400).values().filter((each) => /[\p{L}\d]/u.test(ownText(each)) && isVisible(each) && counts(each)).take(MOST_TITLES).toArray();
  }
  var namesakesOf = (tag, name) => queryAll(CSS.escape(tag)).filter((each) => ownText(each) === name && isVisible(each));
  function cardOf(grip) {
    const { width } = grip.getBoundingClientRect();
    if (grip.matches("[draggable=true]") ? textsIn(grip).length : width > WIDEST_HANDLE) return grip;
    const card = closest(parentOf(grip), (box) => textsIn(box, (each) => !grip.contains(each)).length);
    const holdsItsLike = card && [...card.getElementsByTagName(grip.localName)].some((each) => each !== grip && each.className === grip.className && grip.className);
    return card && !holdsItsLike && !card.matches("body,main") ? card : grip;
  }
  function titleOf(card, grip = card) {
    const texts = textsIn(card, (each) => grip === card || !grip.contains(each));
    const worded = [/\p{L} \p{L}/u, /\p{L}{3}/u].flatMap((words) => texts.filter((each) => words.test(ownText(each))));
    const ranked = [...texts.filter((each) => card.contains(each.closest(HEADINGS))), ...worded, ...texts];
    return ranked.find((each) => namesakesOf(each.localName, ownText(each)).length === 1) ?? ranked.at(0) ?? card;
  }
  var nameOfCard = (card, grip = card) => ownText(titleOf(card, grip)).slice(0, 60).trim();
  function isLike(other, card) {
    const shared = [...card.classList].filter((name) => other.classList.contains(name)).length;
    const areMarked = [other, card].every((each) => each.matches("[draggable=true]")) && kindOf(other) === kindOf(card);
    const areBare = !other.classList.length && !card.classList.length && card.matches("li,tr,article");
    return other.localName === card.localName && (areMarked || areBare || shared * 2 > Math.max(card.classList.length, other.classList.length, 1));
  }
  var isCardBeside = (place, card) => isLike(place, card) && place.getBoundingClientRect().height < card.getBoundingClientRect().height * 3 && ![...place.getElementsByTagName(card.localName)].some((each) => isLike(each, card));
  var textsBesideCards = (box, place, card) => textsIn(box, (text) => !closest(text, (each) => !each.contains(place) && (isLike(each, card) || each.matches("button"))));
  function wordsOfZone(place, card) {
    const texts = textsBesideCards(place, place, card);
    return texts.length === 1 ? tidy(ownText(texts[0]), 60) : "";
  }
  function nameOfPlace(place, card) {
    if (isCardBeside(place, card)) return nameOfCard(place);
    let stated = "", first = "";
    for (let box = place, level = 0; box && level < MOST_LEVELS && !contains(box, card); box = parentOf(box), level++) {
      const own = box, texts = textsBesideCards(own, place, card), heading = texts.find((each) => each.closest(HEADINGS));
      stated ||= attribute(own, "aria-label") || attribute(own, "title") || (heading ? ownText(heading) : "");
      first = texts.length ? ownText(texts[0]) : first;
      const isOneOfSeveral = [own.previousElementSibling, own.nextElementSibling].some((each) => each && isLike(each, own));
      if (isOneOfSeveral || stated && own === place) return tidy(stated || first, 60);
    }
    return wordsOfZone(place, card) || tidy(stated || first, 60);
  }
  function lastingSelector(element, name) {
    const isOnly = (css, text) => {
      const found = matching(css, text).take(2).toArray();
      return found.length === 1 && found[0] === element;
    };
    const tag = CSS.escape(element.localName), base = [tag, ...stableClasses(element).slice(0, 2)].join(".");
    const marked = [...descriptions(element, false)].map(([css]) => css).find((css) => /^#\S+$|\[data-/.test(css) && isOnly(css));
    if (marked) return marked;
    if (name && isOnly(base, name)) return `${base}:has-text(${quote(name)})`;
    if (name && element.matches("[draggable=true]") && isOnly(`${tag}[draggable]`, name)) return `${tag}[draggable]:has-text(${quote(name)})`;
    const data = element.getAttributeNames().filter((each) => /^data-[\w-]+$/.test(each) && isStable(attribute(element, each).replace(/ /g, "")));
    return data.map((each) => `${tag}[${each}=${quote(attribute(element, each))}]`).find((css) => isOnly(css)) ?? selectorFor(element, /* @__PURE__ */ new Map(), false);
  }
  function selectorOfPlace(place, card) {
    const heading = textsBesideCards(place, place, card).find((each) => each.closest(HEADINGS));
    return lastingSelector(place, isCardBeside(place, card) ? nameOfCard(place) : heading ? tidy(ownText(heading), 60) : "");
  }
  function selectorOfGrip(grip) {
    const card = cardOf(grip), own = lastingSelector(card, nameOfCard(card, grip));
    if (grip === card) return own;
    const inner = [...descriptions(grip, false)].map(([css]) => css).find((css) => !/^#\S+ /.test(css) && card.querySelector(css) === grip);
    return inner ? `${own} >> ${inner}` : selectorFor(grip, /* @__PURE__ */ new Map(), false);
  }

  // abe/page/boards.ts
  var GRABS = /^(-webkit-)?(grab|move|all-scroll)$/;
  var NAMED_A_HANDLE = /(^|[\s_-])(handle|grip|drag)([\s_-]|$)/i;
  var MOST_GRIPS = 300;
  var MOST_KINDS = 6;
  var MOST_PLACES = 3;
  var LONGEST_EMPTY_COLUMN = 150;
  var wordsOf = (element) => tidy(element.textContent, 400);
  var heightOf = (element) => element.getBoundingClientRect().height;
  var siblingsOf = (element) => {
    const all = [...parentOf(element)?.children ?? []], index = all.indexOf(element);
    return [...all.slice(index + 1), ...all.slice(0, index).reverse()].slice(0, 30).filter((each) => each.localName === element.localName && isVisible(each));
  };
  function slotOf(card) {
    const parent = parentOf(card);
    const wraps = parent && !parent.matches("ul,ol,tbody,body") && wordsOf(parent) === wordsOf(card) && heightOf(parent) < heightOf(card) * 1.3;
    return wraps && !siblingsOf(card).some((each) => kindOf(each) === kindOf(card)) ? slotOf(parent) : card;
  }
  function counterpart(column, way) {
    const inner = way.length ? [...column.children].filter((each) => kindOf(each) === kindOf(way[0]) && isVisible(each)) : [];
    const same = inner.find((each) => each.className === way[0].className) ?? inner.at(-1);
    return same ? counterpart(same, way.slice(1)) : column;
  }
  var Board = class {
    grips = [];
    zones = [];
    // that listen for a drop
    sortedLists = [];
    // For each element of the page, outer ones first.
    note(element, cursor, parentCursor, hears) {
      const takesDrops = hears("drop", "dragover");
      if (takesDrops) this.zones.push(element);
      const sorts = hears("pointerdown", "mousedown") && (takesDrops || Object.keys(element).some((key) => /^Sortable\d/.test(key)));
      if (sorts) this.sortedLists.push(element);
      const isGrip = attribute(element, "draggable") === "true" || GRABS.test(cursor) && cursor !== parentCursor || /sortable|draggable/i.test(attribute(element, "aria-roledescription"));
      if (isGrip && this.grips.length < MOST_GRIPS && !element.matches(`html,body,canvas,${FIELDS}`) && isVisible(element)) this.grips.push(element);
    }
    // For each kind of card, some ways out of its list and one within it.
    moves(isInReach) {
      const kinds = [...this.byKind().values()].filter((grips) => isInReach(grips[0])).slice(0, MOST_KINDS);
      return kinds.flatMap((grips) => {
        const cards = grips.map(cardOf), neighbours = cards.slice(0, 20).map((card) => this.neighbourOf(card, cards));
        const index = neighbours.findIndex(Boolean), neighbour = neighbours[index];
        return [
          ...this.placesFor(cards[0], cards).map((place) => ({ grip: grips[0], place, reorders: false })),
          ...neighbour ? [{ grip: grips[index], place: neighbour, reorders: true }] : []
        ];
      });
    }
    placesFor(card, cards = this.grips.map(cardOf).filter((each) => kindOf(each) === kindOf(card))) {
      const slot = slotOf(card), list = parentOf(slot), found = [], way = [];
      const takesDrops = (box) => this.zones.some((zone) => box.contains(zone));
      for (let column = list; column && !column.matches("body") && way.length < MOST_LEVELS && !found.length; way.unshift(column), column = parentOf(column)) {
        const own = column, isOfATemplate = stableClasses(own).length > 0 || own.matches("ul,ol,section,td");
        const isEmptyColumn = (other) => isOfATemplate && kindOf(other) === kindOf(own) && wordsOf(other).length < LONGEST_EMPTY_COLUMN;
        const others = siblingsOf(own).filter((other) => cards.some((each) => other.contains(each)) || (takesDrops(own) ? takesDrops(other) : isEmptyColumn(other)));
        found.push(...others.map((other) => counterpart(other, way)));
      }
      const isApart = (zone) => isVisible(zone) && !contains(zone, card) && !found.some((each) => each.contains(zone) || zone.contains(each)) && !(list && contains(list, zone) && cards.some((each) => zone.contains(each) || each.contains(zone))) && !cards.some((each) => each.contains(zone)) && !zone.querySelector("input[type=file]") && !zone.matches(FIELDS);
      return [...found, ...this.zones.slice(0, MOST_GRIPS).filter(isApart)].slice(0, MOST_PLACES);
    }
    neighbourOf(card, cards) {
      return siblingsOf(slotOf(card)).map((slot) => cards.find((each) => slot.contains(each) && slotOf(each) === slot)).find(Boolean);
    }
    byKind() {
      const rows = this.sortedLists.flatMap((list) => [...list.children].slice(0, 20)).filter((row) => isVisible(row) && !this.grips.some((grip) => row.contains(grip)));
      const handleOf = (row) => [...row.querySelectorAll("[class]")].find((each) => NAMED_A_HANDLE.test(attribute(each, "class")) && isVisible(each));
      const all = /* @__PURE__ */ new Set([...this.grips, ...rows.filter((row) => !row.matches("h1,h2,h3,h4,h5,h6,header")).map((row) => handleOf(row) ?? row)]);
      const handled = new Set([...all].flatMap((grip) => cardOf(grip) === grip ? [] : cardOf(grip)));
      const isInItsLike = (grip) => cardOf(grip) === grip && closest(parentOf(grip), (each) => all.has(each) && wordsOf(each) === wordsOf(grip));
      const kinds = /* @__PURE__ */ new Map();
      for (const grip of [...all].filter((each) => !handled.has(each) && !isInItsLike(each))) {
        const kind = `${kindOf(cardOf(grip))} ${kindOf(grip)}`;
        kinds.set(kind, [...kinds.get(kind) ?? [], grip]);
      }
      return kinds;
    }
  };

  // abe/page/fields.ts
  var MARKED = "[class*=error],[class*=invalid],[class*=failed],[class*=danger]:not(a,button),[class*=negative]";
  var MOST_LEVELS2 = 5;
  var FEWEST_TOOLS = 5;
  function isKeptFromPeople(field, style) {
    if (!field.matches("input:not([type=checkbox],[type=radio],[type=file]),select")) return false;
    const isSkipped = field.tabIndex === -1 && field.localName === "input" && (style.opacity === "0" || attribute(field, "aria-hidden") === "true");
    return isSkipped || field.getBoundingClientRect().right + scrollX < -500;
  }
  var isCustomList = (element) => element.matches("[role=combobox],[aria-haspopup=listbox]") && !element.matches(FIELDS) && ![...element.querySelectorAll("input")].some(isVisible);
  function complaintAbout(field) {
    let box = field, marked = null;
    for (let level = 0; box && level < 3 && !marked && box.querySelectorAll(FIELDS).length <= 1; level++, box = parentOf(box)) {
      marked = box.matches(MARKED) ? box : [...box.querySelectorAll(MARKED)].find((each) => isVisible(each) && each.textContent.trim()) ?? null;
    }
    if (!marked && !field.matches("[aria-invalid=true],:user-invalid")) return "";
    const ids = `${attribute(field, "aria-errormessage")} ${attribute(field, "aria-describedby")}`.split(" ").filter(Boolean);
    const texts = ids.map((id) => field.getRootNode().getElementById(id)?.textContent);
    return tidy([field.validationMessage, ...texts, marked !== field && marked?.textContent].filter(Boolean).join(" "), 200) || "invalid";
  }
  var complaints = () => queryAll(`[role=alert],${MARKED}`).slice(0, 50).filter((each) => isVisible(each) && !each.matches(FIELDS) && !each.querySelector(FIELDS)).map((each) => tidy(each.textContent, 200)).filter(Boolean);
  function describeField(element) {
    const isOpaque = element.matches("[role=textbox]:not(input,textarea)") && !element.isContentEditable;
    const type = element.isContentEditable || isOpaque ? "editor" : element.readOnly || !element.matches(FIELDS) ? "picker" : element.type;
    const kept = type === "picker" ? element.querySelector("select") : null;
    const field = { type, value: tidy((kept?.value ?? element.value ?? element.textContent).toString().replace(/\u200b/g, ""), 200) };
    for (const name of ["name", "id", "placeholder", "pattern", "min", "max", "step", "autocomplete", "inputmode", "accept"]) {
      if (attribute(element, name)) field[name] = attribute(element, name).slice(0, 200);
    }
    field.required = element.required || kept?.required || attribute(element, "aria-required") === "true";
    field.is_code = /mono/i.test(getComputedStyle(element).fontFamily) && (type === "editor" || !element.spellcheck) || /\b(code|json)\b/i.test(attribute(element, "class"));
    field.is_opaque = isOpaque;
    field.checked = Boolean(element.checked);
    field.invalid = element.validity?.valid === false;
    field.complaint = complaintAbout(element);
    field.suggests = element.matches("[role=combobox],[aria-autocomplete=list],[aria-autocomplete=both]");
    if (Number(element.minLength) > 0) field.min_length = element.minLength;
    if (Number(element.maxLength) > 0) field.max_length = element.maxLength;
    const options = [...element.options ?? element.list?.options ?? []].filter((option) => !option.disabled);
    field.options = options.slice(0, 12).map((option) => option.value.slice(0, 200));
    field.option_labels = options.slice(0, 12).map((option) => tidy(option.label));
    return field;
  }
  function groupOf(field, cache) {
    if (field.form ?? closest(field, "form")) return field.form ?? closest(field, "form");
    if (closest(field, "li,tr") && field.matches("[type=checkbox]")) return null;
    const dialog = closest(field, DIALOGS);
    if (dialog) return dialog;
    let own = field;
    for (let root; (root = own.getRootNode()) instanceof ShadowRoot && inside(root.host, FIELDS, cache).length === 1 && root.host.getBoundingClientRect().height < field.getBoundingClientRect().height + 60; ) own = root.host;
    let box = parentOf(own);
    for (let level = 0; box && level < MOST_LEVELS2; box = parentOf(box)) {
      const buttons = inside(box, BUTTONS, cache).values().filter(isVisible).take(5).toArray();
      if (buttons.length) return buttons.length <= 4 ? box : null;
      if (box.localName !== "slot" && !box.shadowRoot) level++;
    }
    return null;
  }
  function isServedBy(group, button, cover, cache) {
    if (group.localName !== "form") return contains(group, button);
    const dialog = closest(group, DIALOGS) ?? (cover && inside(cover, FURNITURE, cache).length ? null : cover);
    return dialog !== null && contains(dialog, group) && contains(dialog, button) && ![...group.elements].some(submits) && Boolean(group.compareDocumentPosition(button) & Node.DOCUMENT_POSITION_FOLLOWING);
  }
  function isInToolbar(element, cache) {
    const isNamedSo = (node) => /toolbar/i.test(`${node.localName} ${attribute(node, "role")} ${attribute(node, "class")}`);
    const servesAnEditor = (bar) => {
      const box = bar.parentElement?.parentElement ?? bar;
      return inside(box, "textarea,[contenteditable],iframe", cache).length > 0 && !bar.querySelector("[type=submit]") && inside(bar, `${CLICKABLE},[tabindex]`, cache).length >= FEWEST_TOOLS;
    };
    const bars = remembered(cache, "toolbars", () => /* @__PURE__ */ new Map());
    return Boolean(closest(parentOf(element), (node) => remembered(bars, node, () => isNamedSo(node) && servesAnEditor(node))));
  }

  // abe/page/sorts.ts
  var SORTS = {
    unseen: "script,style,noscript,template",
    field: FIELDS,
    control: `${CLICKABLE},${FIELDS}`,
    slider: "[role=slider],[role=spinbutton]",
    link: "a[href],[role=link]",
    option: "[role=menuitem],[role=menuitemcheckbox],[role=menuitemradio],[role=option],[role=tab]",
    picture: "img,svg,canvas,video,iframe,embed,object,[role=img]",
    furniture: FURNITURE,
    menu: "nav,aside,[role=navigation],[role=banner],[role=contentinfo]",
    // which is furniture even inside a section
    section: "main,article,section,form,li,dialog,[role=main],[role=dialog]",
    row: "li,tr,[role=row],[role=listitem]",
    overlay: `${DIALOGS},[role=menu],[role=listbox],[role=tooltip]`,
    alert: "[role=alert],[role=alertdialog],[aria-live=assertive]",
    status: "[role=status]",
    literal: "pre,code,samp,kbd",
    editable: "[contenteditable]",
    folded: "details:not([open])",
    busy: "progress:not([value]),[role=progressbar]:not([aria-valuenow]),[aria-busy=true]",
    disabled: ":disabled,[aria-disabled=true]",
    checked: ":checked,[aria-pressed=true],[aria-checked=true]",
    selected: "[aria-selected=true]",
    invalid: "[aria-invalid=true]"
  };
  var TELLING = new Map([...Object.values(SORTS).join().matchAll(/\[([\w-]+)(=?)/g)].map(([, name, equals]) => [name, equals]).sort());
  var sortsOfLookAlikes = /* @__PURE__ */ new Map();
  function sortsOf(element, tag) {
    let key = tag;
    for (const name of element.getAttributeNames()) {
      if (TELLING.has(name)) key += TELLING.get(name) ? ` ${name}=${attribute(element, name)}` : ` ${name}`;
    }
    const canHaveState = "disabled" in element || tag.includes("-");
    if (canHaveState) key += ` ${element.matches(":disabled")} ${element.matches(":checked")}`;
    return remembered(sortsOfLookAlikes, key, () => Object.fromEntries(Object.entries(SORTS).map(([sort, css]) => [sort, element.matches(css)])));
  }

  // abe/page/clock.ts
  var skipped = 0;
  var isSilenced = false;
  var pageNow = () => native.now() + skipped;
  var armed = /* @__PURE__ */ new Map();
  function startTimer(callback, wait, repeats, details) {
    const fire = () => {
      if (repeats) rearm(timer, pageNow() + wait);
      else armed.delete(id);
      if (!isSilenced) callback();
    };
    const due = pageNow() + wait, id = native.setTimeout(fire, wait);
    const timer = { ...details, wait, repeats, due, fire, handle: id };
    armed.set(id, timer);
    return id;
  }
  function rearm(timer, due) {
    native.clearTimeout(timer.handle);
    timer.due = due;
    timer.handle = native.setTimeout(timer.fire, Math.ceil(due - pageNow()));
  }
  function stopTimer(id) {
    native.clearTimeout(armed.get(Number(id))?.handle ?? id);
    armed.delete(Number(id));
  }
  function silenceClock() {
    isSilenced = true;
  }
  var isEndless = (animation) => animation.effect?.getComputedTiming().endTime === Infinity;
  function moveClock(milliseconds) {
    skipped += milliseconds;
    for (const timer of [...armed.values()].sort((one, other) => one.due - other.due)) rearm(timer, timer.due);
    for (const animation of document.getAnimations()) {
      if (animation.playState === "running" && animation.timeline === document.timeline && !isEndless(animation)) {
        animation.currentTime = Number(animation.currentTime) + milliseconds * animation.playbackRate;
      }
    }
    for (const child of childFrames()) child.abe.moveClock(milliseconds);
  }
  function installClock() {
    wrap(Date, "now", () => native.date() + Math.round(skipped));
    window.Date = new Proxy(Date, {
      construct: (Made, values, target) => Reflect.construct(Made, values.length ? values : [Made.now()], target)
    });
    Date.prototype.constructor = Date;
    wrap(Performance.prototype, "now", pageNow);
    wrap(window, "requestAnimationFrame", (_, __, [callback]) => native.frame((time) => isSilenced || callback(time + skipped)));
    const eventTime = Object.getOwnPropertyDescriptor(Event.prototype, "timeStamp");
    Object.defineProperty(Event.prototype, "timeStamp", { ...eventTime, get() {
      return Number(eventTime?.get?.call(this)) + skipped;
    } });
    wrap(AbortSignal, "timeout", (_, __, [wait]) => {
      const controller = new AbortController();
      startTimer(() => controller.abort(new DOMException("signal timed out", "TimeoutError")), wait, false, {});
      return controller.signal;
    });
  }

  // abe/page/sockets.ts
  var RELAY = "__abeMessages";
  var excluded = [];
  var sockets = /* @__PURE__ */ new Set();
  var watched;
  function watchSockets(ask, patterns, relayName, open = /* @__PURE__ */ new Set(), causeNow2 = () => "") {
    const LONGEST_TEXT = 4e6, MOST_TOLD = 5e3;
    const { send, close } = WebSocket.prototype, { addEventListener: listen } = EventTarget.prototype;
    const states = /* @__PURE__ */ new WeakMap(), ours = /* @__PURE__ */ new WeakSet();
    let isDown = false;
    const about = (state, event) => ({ socket: state.name, url: state.url, event });
    const dispatch = (socket, event) => {
      ours.add(event);
      socket.dispatchEvent(event);
    };
    const inTurn = (state, action) => {
      state.waiting++;
      state.in = state.in.then(action).catch(() => void 0).then(() => state.waiting--);
    };
    const cut = (socket) => new Promise((resolve) => {
      Object.assign(states.get(socket) ?? {}, { isCut: true });
      listen.call(socket, "close", resolve);
      close.call(socket);
    });
    const obey = (socket, state, verdict) => {
      const { origin } = new URL(state.url);
      for (const data of verdict.says ?? []) inTurn(state, () => state.isCut || dispatch(socket, new MessageEvent("message", { data, origin })));
      if (verdict.cuts) void cut(socket);
    };
    WebSocket.prototype.send = function(data) {
      const state = states.get(this) ?? Object.assign(watch(this, this.url), { isFree: true }), isOpen = this.readyState === 1;
      const isBinary = data instanceof Blob || data instanceof ArrayBuffer || ArrayBuffer.isView(data);
      const message = isBinary ? new Blob([data]) : `${data}`;
      const told = { ...about(state, "sends"), isBinary, isOpen, cause: causeNow2() };
      const tell = (text) => ask({ ...told, text: text.slice(0, 1e5) }, isOpen);
      const ruling = typeof message === "string" ? tell(message) : message.text().then(tell);
      if (!isOpen) return send.call(this, data);
      state.out = state.out.then(async () => {
        const verdict = await ruling;
        if (verdict.passes && this.readyState === 1) send.call(this, message);
        obey(this, state, verdict);
      }).catch(() => void 0);
      return void 0;
    };
    WebSocket.prototype.close = function(...values) {
      const state = states.get(this);
      if (state && this.readyState === 1) state.out = state.out.then(() => close.apply(this, values)).catch(() => void 0);
      else close.apply(this, values);
    };
    function hear(socket, state, event) {
      const { data, origin } = event, isBinary = typeof data !== "string";
      const told = { ...about(state, "hears"), isBinary, text: isBinary ? "" : data.slice(0, LONGEST_TEXT) };
      if (state.isFree && !state.waiting && !state.isCut) {
        if (state.told++ < MOST_TOLD) void ask(told, false);
        return;
      }
      event.stopImmediatePropagation();
      if (state.isCut) return;
      const ruling = ask(told, true);
      inTurn(state, async () => {
        const { passes, says = [] } = await ruling;
        for (const each of passes ? [data] : says) dispatch(socket, new MessageEvent("message", { data: each, origin }));
      });
    }
    function end(socket, state, event) {
      open.delete(socket);
      void ask(about(state, "closed"), false);
      if (!state.isCut && !state.waiting) return;
      event.stopImmediatePropagation();
      const { code, reason, wasClean } = event;
      inTurn(state, () => dispatch(socket, new CloseEvent("close", state.isCut ? { code: 1006 } : { code, reason, wasClean })));
    }
    function watch(socket, url) {
      const state = { name: `socket ${Math.random()}`, url, out: Promise.resolve(), in: Promise.resolve(), waiting: 0, told: 0 };
      states.set(socket, state);
      open.add(socket);
      listen.call(socket, "open", () => void ask(about(state, "opened"), true).then((verdict) => obey(socket, state, verdict)));
      listen.call(socket, "message", (event) => ours.has(event) || hear(socket, state, event));
      listen.call(socket, "close", (event) => ours.has(event) || end(socket, state, event));
      return state;
    }
    globalThis.WebSocket = new Proxy(WebSocket, {
      construct(Socket, [address, ...rest], target) {
        const url = new URL(address, location.href).href.replace(/^http/, "ws");
        const isExcluded = patterns.some((each) => [url, url.replace(/^ws/, "http")].some((form) => new RegExp(each).test(form)));
        const socket = Reflect.construct(Socket, [isExcluded || isDown ? "wss://localhost:1/" : address, ...rest], target);
        if (isExcluded) return socket;
        if (isDown) Object.defineProperty(socket, "url", { value: url });
        const state = watch(socket, url);
        void ask(about(state, "made"), true).then((verdict) => {
          state.isFree = Boolean(verdict.passes);
        });
        return socket;
      }
    });
    const keepDown = (down) => {
      isDown = down;
      return Promise.all(down ? [...open].map(cut) : []);
    };
    if (location.origin.startsWith("http")) {
      new BroadcastChannel(relayName).onmessage = ({ data }) => data.down === void 0 || keepDown(data.down);
    }
    return { cut, keepDown };
  }
  function askThroughPage(name) {
    const relay2 = new BroadcastChannel(name), waiting = /* @__PURE__ */ new Map();
    relay2.onmessage = ({ data }) => {
      waiting.get(data.answers ?? 0)?.(data.verdict);
      waiting.delete(data.answers ?? 0);
    };
    return (told, waits) => new Promise((resolve) => {
      const asks = 1 + Math.random();
      if (waits) waiting.set(asks, resolve);
      relay2.postMessage({ asks, told, waits });
    });
  }
  var workerScript = () => `(${native.source.call(watchSockets)})((${native.source.call(askThroughPage)})('${RELAY}'), ${native.stringify(excluded)}, '${RELAY}'), 0`;
  var excludeSockets = (patterns) => excluded.push(...patterns);
  var questions = /* @__PURE__ */ new Map();
  var asked = 0;
  var askAbe = (told, waits) => new native.Promise((resolve) => {
    if (!window.__abeAsk) return resolve({ passes: told.event !== "sends" || !navigator.userActivation.hasBeenActive });
    if (waits) questions.set(++asked, resolve);
    return window.__abeAsk(native.stringify([waits ? asked : 0, told]));
  });
  function answerSocket(number, verdict) {
    questions.get(number)?.(verdict);
    questions.delete(number);
  }
  var relay;
  function speakForWorkers() {
    relay = new BroadcastChannel(RELAY);
    relay.onmessage = ({ data }) => {
      if (data.asks) void askAbe(data.told, data.waits).then((verdict) => relay?.postMessage({ answers: data.asks, verdict }));
    };
  }
  function installSockets(causeNow2) {
    watched = watchSockets(askAbe, excluded, RELAY, sockets, causeNow2);
    if (window === top && location.origin.startsWith("http")) speakForWorkers();
  }
  function closeSockets(addresses) {
    const open = [...sockets].filter((socket) => socket.readyState === 1 && addresses.includes(socket.url));
    for (const socket of open) void watched?.cut(socket);
    return open.length;
  }
  async function keepSocketsDown(down) {
    relay?.postMessage({ down });
    await native.Promise.race([watched?.keepDown(down), new native.Promise((resolve) => native.setTimeout(resolve, 1e3))]);
  }

  // abe/page/streams.ts
  var addressesToCut = /* @__PURE__ */ new Set();
  var cutNext = (address) => addressesToCut.add(address).size;
  async function cutIfAsked(response) {
    if (!addressesToCut.delete(response.url)) return response;
    const chunks = [new Uint8Array(await response.arrayBuffer())];
    const pull = (stream) => chunks.length ? stream.enqueue(chunks.pop()) : stream.error(new TypeError("network error"));
    return new Response(new ReadableStream({ pull }, { highWaterMark: 0 }), response);
  }

  // abe/page/work.ts
  var MOST_HAND_OVER_FRAMES = 6;
  var MOST_SLICES = 1e3;
  var LONGEST_DRAIN_MS = 3e3;
  var handOvers = 0;
  var handOversDrained = 0;
  var slices = 0;
  var slicesSeen = 0;
  var awaited = /* @__PURE__ */ new Map();
  var handOver = () => {
    handOvers++;
  };
  function expect(thing, mostMs) {
    if (!awaited.has(thing)) awaited.set(thing, native.now() + mostMs);
  }
  var hasCome = (thing) => awaited.delete(thing);
  var expectNothing = () => awaited.clear();
  function installWork() {
    const count = (action, self, values) => {
      handOver();
      return Reflect.apply(action, self, values);
    };
    wrap(MessagePort.prototype, "postMessage", (...call) => {
      if (window.event?.target instanceof MessagePort) slices++;
      return count(...call);
    });
    wrap(window.scheduler, "postTask", count);
    wrap(window, "requestIdleCallback", count);
  }
  var pause = (milliseconds) => new native.Promise((resolve) => native.setTimeout(resolve, milliseconds));
  var nextFrame = () => new native.Promise((resolve) => {
    native.frame(resolve);
    native.setTimeout(resolve, 100);
  });
  var isAtWork = () => slices !== slicesSeen && slices < MOST_SLICES || [...awaited.values()].some((until) => native.now() < until);
  async function drain() {
    const deadline = native.now() + LONGEST_DRAIN_MS;
    for (let round = 0, earlier = -1; round < MOST_HAND_OVER_FRAMES && earlier !== handOvers; round++) {
      earlier = handOvers;
      await nextFrame();
      do {
        slicesSeen = slices;
        await pause(0);
      } while (isAtWork() && native.now() < deadline);
      if (slices === slicesSeen) slices = slicesSeen = 0;
    }
    handOversDrained = handOvers;
  }
  async function catchUp() {
    if (handOvers !== handOversDrained || isAtWork()) await drain();
  }

  // abe/page/watch.ts
  var SHORT_TIMER_MS = 320;
  var SHORTEST_SKIP_MS = 40;
  var LONGEST_TIMER_MS = 3e3;
  var LONGEST_DEFERRAL_MS = 15e3;
  var LONGEST_AUTOSAVE_MS = 6e4;
  var LONGEST_ANIMATION_MS = 600;
  var FRAMES_BEFORE_A_TRANSITION = 3;
  var LONGEST_WORKER_MS = 600;
  var LONGEST_BODY_MS = 2e3;
  var CONSOLE_LINES_PER_STEP = 200;
  var stepCause = { chain: [] };
  var stepStarted = 0;
  var runningCause = null;
  var runningFrames = null;
  var consoleLines = 0;
  var painted = false;
  var parsed = false;
  var requestsStarted = 0;
  var usefulTimers = /* @__PURE__ */ new Set();
  var firedTimers = [];
  var listeners = /* @__PURE__ */ new WeakMap();
  var currentCause = () => runningCause ?? stepCause;
  var isBackground = (cause) => Boolean(cause.background) || (cause.step ?? cause) !== stepCause;
  var isLate = (cause) => Boolean(cause.late) && cause.step === stepCause;
  var causeNow = () => isLate(currentCause()) ? "later" : isBackground(currentCause()) ? "background" : "";
  var taskEnd = new MessageChannel();
  function enter(cause) {
    if (!runningCause) native.post.call(taskEnd.port2, 0);
    runningCause = cause;
  }
  var marks = {
    __abeBackground: (action, self, values) => Reflect.apply(action, self, values),
    __abeLater: (action, self, values) => marks.__abeBackground(action, self, values),
    __abeKeptAlive: (action, self, values) => Reflect.apply(action, self, values)
  };
  var callFor = (cause, action, self, values) => (isLate(cause) ? marks.__abeLater : isBackground(cause) ? marks.__abeBackground : Reflect.apply)(action, self, values);
  function controlsBeforeTimer() {
    try {
      return countControls();
    } catch {
      return 0;
    }
  }
  function wrapTimer(name, repeats) {
    wrap(window, name, (start, _, [callback, delay, ...rest]) => {
      if (typeof callback !== "function") return start(callback, delay, ...rest);
      const parent = currentCause();
      const wait = Math.max(Number(delay) | 0, 0);
      const key = `${wait}:${native.source.call(callback).slice(0, 60)}`;
      const loops = repeats || parent.chain.length > 10 || wait >= 50 && parent.chain.includes(key);
      const background = parent.background || loops || wait > LONGEST_TIMER_MS;
      const late = background && !loops && (parent.late || !parent.background);
      const cause = { step: parent.step ?? parent, background, late, chain: background && !late ? [] : [...parent.chain, key] };
      return startTimer(() => {
        if (!isBackground(cause) && wait > SHORT_TIMER_MS && firedTimers.length < 5) firedTimers.push([key, controlsBeforeTimer()]);
        enter(cause);
        callFor(cause, callback, window, rest);
      }, wait, repeats, { key, cause });
    });
  }
  function watchTimers() {
    wrapTimer("setTimeout", false);
    wrapTimer("setInterval", true);
    for (const name of ["clearTimeout", "clearInterval"]) wrap(window, name, (_, __, [id]) => stopTimer(id));
  }
  function hearWorker() {
    hasCome(this);
    handOver();
  }
  function watchWorkers() {
    wrap(Worker.prototype, "postMessage", (post, worker, values) => {
      if (!isBackground(currentCause())) expect(worker, LONGEST_WORKER_MS);
      native.listen.call(worker, "message", hearWorker);
      handOver();
      return Reflect.apply(post, worker, values);
    });
  }
  var framesAsked = /* @__PURE__ */ new Map();
  function watchFrames() {
    wrap(window, "requestAnimationFrame", (ask, _, [callback]) => {
      const earlier = runningFrames ?? { cause: currentCause(), started: pageNow(), count: 0 };
      const series = { ...earlier, count: earlier.count + 1 };
      const id = ask((time) => {
        framesAsked.delete(id);
        if (!runningFrames) native.post.call(taskEnd.port2, 0);
        runningFrames = series;
        callback(time);
      });
      if (series.count > 1 && !isBackground(series.cause)) framesAsked.set(id, series);
      return id;
    });
    wrap(window, "cancelAnimationFrame", (cancel, _, [id]) => {
      framesAsked.delete(id);
      cancel(id);
    });
  }
  var expectObservers = () => native.frame(handOver);
  function watchObservers() {
    wrap(IntersectionObserver.prototype, "observe", (...call) => {
      expectObservers();
      return Reflect.apply(...call);
    });
  }
  var resumeWith = (cause, promise) => promise.then(
    (value) => {
      enter(cause);
      return value;
    },
    (error) => {
      enter(cause);
      throw error;
    }
  );
  function startRequest(action, self, values) {
    const cause = currentCause();
    if (!isBackground(cause)) for (const key of cause.chain) usefulTimers.add(key);
    requestsStarted++;
    return callFor(cause, action, self, values);
  }
  function expectBody(answer, cause) {
    if (answer.status >= 400 || !isBackground(cause)) expect(answer, LONGEST_BODY_MS);
  }
  function watchRequests() {
    wrap(window, "fetch", (send, self, values) => {
      const [request, options] = values, isKeptAlive = options?.keepalive ?? (request instanceof Request && request.keepalive);
      const start = () => startRequest(send, self, values);
      return resumeWith(currentCause(), (isKeptAlive ? marks.__abeKeptAlive(start, null, []) : start()).then(cutIfAsked));
    });
    for (const name of ["json", "text"]) {
      wrap(Response.prototype, name, (read, self) => {
        expectBody(self, currentCause());
        return resumeWith(currentCause(), read.call(self).finally(() => hasCome(self)));
      });
    }
    const requestCauses = /* @__PURE__ */ new WeakMap();
    wrap(XMLHttpRequest.prototype, "open", (open, self, values) => {
      if (!requestCauses.has(self)) {
        native.listen.call(self, "readystatechange", () => {
          const cause = requestCauses.get(self) ?? stepCause;
          if (self.readyState > 1) enter(cause);
          if (self.readyState === 2) expectBody(self, cause);
          if (self.readyState === 4) hasCome(self);
        }, true);
      }
      requestCauses.set(self, currentCause());
      return Reflect.apply(open, self, values);
    });
    wrap(XMLHttpRequest.prototype, "send", startRequest);
  }
  var WATCHED_EVENTS = /^(click|dblclick|mousedown|mouseup|pointerdown|pointerup|mouseenter|mouseover|pointerover|keydown|keyup|dragover|drop)$/;
  function watchEvents() {
    wrap(EventTarget.prototype, "addEventListener", (listen, self, values) => {
      const target = self ?? window;
      if (typeof values[0] === "string" && WATCHED_EVENTS.test(values[0]) && typeof target === "object") {
        if (!listeners.has(target)) listeners.set(target, /* @__PURE__ */ new Set());
        listeners.get(target)?.add(values[0]);
      }
      return Reflect.apply(listen, self, values);
    });
    for (const type of ["pointerdown", "pointerup", "click", "keydown", "keyup", "input", "change"]) {
      native.listen.call(window, type, (event) => {
        if (event.isTrusted) runningCause = runningFrames = null;
      }, true);
    }
  }
  function limitConsole() {
    for (const name of ["log", "info", "debug", "warn", "trace", "table", "dir", "error"]) {
      let lines = 0;
      wrap(console, name, (write, self, values) => {
        const written = name === "error" ? ++consoleLines : ++lines;
        if (written > CONSOLE_LINES_PER_STEP) return void 0;
        const short = values.map((value) => typeof value === "string" ? value.slice(0, 2e3) : value);
        return callFor(currentCause(), write, self, short);
      });
    }
  }
  function installWatch() {
    taskEnd.port1.onmessage = () => {
      runningCause = runningFrames = null;
    };
    watchTimers();
    installWork();
    watchWorkers();
    watchFrames();
    watchObservers();
    watchRequests();
    watchEvents();
    limitConsole();
    window.print = () => {
    };
    native.frame(() => {
      painted = true;
    });
    native.listen.call(document, "DOMContentLoaded", () => {
      parsed = true;
    });
  }
  var serviceWorkerReady = () => native.Promise.race([navigator.serviceWorker?.ready.then(nextFrame), pause(5e3)]);
  var forgetAddress = () => native.replaceState(null, "", `${location.pathname}?leaving=${native.now()}`);
  function silence() {
    for (const id of [...armed.keys()]) stopTimer(id);
    for (const animation of document.getAnimations()) animation.cancel();
    for (const socket of sockets) socket.close();
    silenceClock();
  }
  function beginStep() {
    stepCause = { chain: [] };
    stepStarted = pageNow();
    runningCause = null;
    consoleLines = 0;
    firedTimers.length = 0;
    expectNothing();
    for (const child of childFrames()) child.abe.beginStep();
  }
  var timeLeft = (animation) => Number(animation.effect?.getComputedTiming().endTime) - Number(animation.currentTime);
  function nextWork(idle, waited) {
    const waits = [];
    for (const timer of armed.values()) {
      if (!timer.cause || isBackground(timer.cause)) continue;
      if (timer.wait > SHORT_TIMER_MS && (idle === null || idle.includes(timer.key))) continue;
      if (timer.wait > SHORT_TIMER_MS) waited.add(timer.key);
      waits.push(timer.due - pageNow());
    }
    for (const animation of document.getAnimations()) {
      const left = timeLeft(animation);
      const cosmetic = /color|shadow|border|outline|background|fill|stroke/.test("transitionProperty" in animation ? String(animation.transitionProperty) : "");
      if (animation.playState === "running" && left < LONGEST_ANIMATION_MS && !cosmetic) waits.push(left);
    }
    for (const { cause, started, count } of framesAsked.values()) {
      const goesOn = !isBackground(cause) && pageNow() - started < LONGEST_ANIMATION_MS;
      if (goesOn) waits.push(count > FRAMES_BEFORE_A_TRANSITION ? LONGEST_ANIMATION_MS / 3 : 10);
    }
    for (const child of childFrames()) waits.push(child.abe.nextWork(idle, waited) ?? Infinity);
    const soonest = Math.min(...waits);
    return soonest === Infinity ? null : soonest;
  }
  function nextChange(which) {
    const onlyByStep = which !== "all";
    const timers = [...armed.values()].filter((timer) => !onlyByStep || timer.cause?.step === stepCause && !(timer.repeats && which === "of the step, once"));
    const moving = document.getAnimations().filter((animation) => animation.playState === "running" && !isEndless(animation));
    const soonest = Math.min(
      ...timers.map((timer) => timer.due - pageNow()),
      ...moving.slice(0, 200).map((animation) => Math.min(timeLeft(animation), LONGEST_TIMER_MS)),
      ...!onlyByStep && sockets.size ? [0] : [],
      ...childFrames().map((child) => child.abe.nextChange(which) ?? Infinity)
    );
    return soonest === Infinity ? null : Math.max(soonest, 0);
  }
  function nextDeferred(hasTyped) {
    const field = document.activeElement;
    const mayAutosave = hasTyped && !field?.form?.querySelector("button:not([type=button]),[type=submit]");
    const timers = [...armed.values()].filter(({ cause, due, wait, repeats }) => {
      if (cause && (isLate(cause) || !isBackground(cause))) return due - stepStarted < LONGEST_DEFERRAL_MS;
      return cause && mayAutosave && repeats && wait >= 1e3 && wait <= LONGEST_AUTOSAVE_MS && due - wait < stepStarted;
    });
    const soonest = Math.min(...timers.map((timer) => timer.due - pageNow()), ...childFrames().map((child) => child.abe.nextDeferred(hasTyped) ?? Infinity));
    return soonest === Infinity ? null : Math.max(soonest, 0);
  }
  async function skip(milliseconds) {
    moveClock(milliseconds);
    await pause(0);
    await drain();
  }
  async function settle(idle, limit, maySkip, holdsScript) {
    const deadline = native.now() + limit;
    const waited = /* @__PURE__ */ new Set();
    const isLoading = () => !parsed && document.readyState !== "complete" && !holdsScript || isAtWork();
    const requests = requestsStarted;
    await drain();
    for (; ; ) {
      const wait = nextWork(idle, waited);
      const loading = isLoading();
      const skips = maySkip && !loading && wait !== null && wait > SHORTEST_SKIP_MS;
      if (wait === null && !loading || native.now() >= deadline || skips || !loading && requestsStarted > requests) {
        for (const [key, controls] of firedTimers.splice(0)) if (countControls() > controls) usefulTimers.add(key);
        return { quiet: wait === null && !loading, skip: skips ? wait : 0, waited: [...waited], useful: [...usefulTimers] };
      }
      await pause(Math.max(0, Math.min(wait ?? 10, 50, deadline - native.now())));
      if (nextWork(idle, waited) === null || isAtWork()) await drain();
    }
  }

  // abe/page/candidates.ts
  function handles(element, ...events) {
    return events.some(handlersOf(element));
  }
  var HEARD = Object.fromEntries(
    "click dblclick mousedown mouseup pointerdown pointerover mouseenter mouseover keydown keyup dragover drop".split(" ").map((name) => [name, [`on${name}`, `__${name}`]])
  );
  function handlersOf(element) {
    const own = element;
    const keys = Object.keys(element), heard = listeners.get(element);
    const key = keys.find((name) => name.startsWith("__reactProps") || name.startsWith("__reactEventH"));
    const properties = Object.keys(key && own[key] || {}).map((name) => name.toLowerCase().replace("double", "dbl"));
    return (name) => heard?.has(name) || (key ? properties.includes(HEARD[name][0]) : own[HEARD[name][0]]) || keys.length > 0 && own[HEARD[name][1]];
  }
  function delegatedTargets(event) {
    const targets = /* @__PURE__ */ new Set();
    const data = window.jQuery?._data;
    if (!data) return targets;
    for (const host of [document, ...queryAll("body,[id],[class]").slice(0, 2e3).filter((each) => listeners.has(each))]) {
      for (const { selector } of data(host, "events")?.[event] ?? []) {
        try {
          if (selector) for (const target of host.querySelectorAll(selector)) targets.add(target);
        } catch {
        }
      }
    }
    return targets;
  }
  var hoverRules = { sheets: -1, rules: [] };
  function hoverHosts() {
    if (hoverRules.sheets !== document.styleSheets.length) {
      hoverRules = { sheets: document.styleSheets.length, rules: [] };
      const read = (rules) => {
        for (const rule of rules) {
          const reveals = rule.style && (rule.style.display && rule.style.display !== "none" || rule.style.visibility === "visible");
          for (const part of reveals ? rule.selectorText?.split(",") ?? [] : []) {
            const found = /^(.+?):hover(\s*[ >+~].+)$/.exec(part.trim());
            if (found && !part.includes("::")) hoverRules.rules.push([found[1], found[1] + found[2]]);
          }
          if (rule.cssRules) read(rule.cssRules);
        }
      };
      for (const sheet of document.styleSheets) {
        try {
          read(sheet.cssRules);
        } catch {
        }
      }
    }
    const hosts = /* @__PURE__ */ new Set();
    for (const [host, target] of hoverRules.rules.slice(0, 100)) {
      try {
        for (const hidden of [...document.querySelectorAll(target)].slice(0, 20)) {
          const offers = hidden.matches(CLICKABLE) || hidden.querySelector(`${CLICKABLE},${FIELDS}`);
          if (offers && !isVisible(hidden)) hosts.add(hidden.parentElement?.closest(host) ?? hidden.previousElementSibling);
        }
      } catch {
      }
    }
    return hosts;
  }
  var elementsLeft = 0;
  var wasWalkCut = () => elementsLeft < 0;
  function walk(visit) {
    elementsLeft = MOST_ELEMENTS;
    const descend = (element, parentCursor) => {
      if (elementsLeft-- <= 0) return;
      const style = getComputedStyle(element);
      if (style.display === "none") return;
      const cursor = style.cursor;
      visit(element, style, cursor, parentCursor);
      if (element.localName === "select" || element.isContentEditable) return;
      for (const child of childrenOf(element)) if (isElement(child)) descend(child, cursor);
    };
    if (document.body) descend(document.body, null);
  }
  function withoutWrappers(found) {
    const areaOf = (element) => {
      const box = element.getBoundingClientRect();
      return box.width * box.height;
    };
    const vague = new Set(found.filter(([element, kind]) => kind === "click" && !element.matches(CLICKABLE)).map(([element]) => element));
    const wrappers = new Set([...vague].filter((each) => each.matches(DIALOGS) || areaOf(each) > innerWidth * innerHeight * 0.9));
    for (const [element] of vague.size ? found.filter(([each, kind]) => kind === "click" && !vague.has(each)) : []) {
      const list = element.matches("[role^=menuitem],[role=option]") && closest(element, LISTS);
      if (list && vague.has(list)) wrappers.add(list);
      for (let box = parentOf(element), level = 0; box && level < 4; box = parentOf(box), level++) {
        if (vague.has(box) && areaOf(element) > areaOf(box) * 0.7) wrappers.add(box);
      }
    }
    return found.filter(([element, kind]) => kind !== "click" || !wrappers.has(element));
  }
  function candidates(board) {
    const found = [];
    const hosts = hoverHosts(), clicked = delegatedTargets("click"), doubled = delegatedTargets("dblclick");
    const tops = [window, document, document.documentElement, document.body];
    if (tops.some((top2) => top2 && handles(top2, "dblclick") && !handles(top2, "pointerover"))) {
      for (const row of queryAll("li label,[role=row],tbody tr").slice(0, 3)) doubled.add(row);
    }
    const isSmall = (element) => element.getElementsByTagName("*").length < 30 && !element.matches("body,form");
    const isLeaf = (element) => isSmall(element) && !element.querySelector(`${CLICKABLE},${FIELDS}`);
    walk((element, style, cursor, parentCursor) => {
      const is = sortsOf(element, element.localName);
      if (is.field) {
        const opensPicker = () => element.matches("input:not([role=combobox])") && handles(element, "click", "mousedown");
        if ((!element.readOnly || opensPicker()) && !isKeptFromPeople(element, style)) found.push([element, "field"]);
        return;
      }
      if (is.control && isCustomList(element)) found.push([element, "field"]);
      const isRoot = listeners.has(element) && ["pointerover", "dblclick", "keyup"].every((name) => listeners.get(element)?.has(name));
      const hasHandler = handlersOf(element), hears = (...events) => !isRoot && events.some(hasHandler);
      board.note(element, cursor, parentCursor, hears);
      const points = cursor === "pointer" && parentCursor !== "pointer";
      const labelled = element.localName === "label" && element.control;
      if (labelled ? labelled.matches("[type=checkbox],[type=radio]") && !isVisible(labelled) : is.control || clicked.has(element) || points && !closest(parentOf(element), "a[href],button") || hears("click", "mousedown", "pointerdown", "mouseup") && isLeaf(element)) {
        found.push([element, "click"]);
      } else if (is.slider || hears("keydown", "keyup") && Number(element.tabIndex) >= 0) {
        found.push([element, "keys"]);
      }
      if (doubled.has(element)) found.push([element, "dblclick"]);
      else if (hears("dblclick") && !is.control) {
        const row = isLeaf(element) ? element : element.querySelector("li label,li span,td") ?? (isSmall(element) && element);
        if (row) found.push([row, "dblclick"]);
      }
      if (hosts.has(element) || hears("mouseenter", "mouseover") && isSmall(element) && (element.matches("[aria-haspopup]") || closest(element, FURNITURE) || !element.matches(CLICKABLE))) {
        found.push([element, "hover"]);
      }
      if (/auto|scroll/.test(style.overflowY) && element.scrollHeight > element.clientHeight + 200) found.push([element, "scroll"]);
    });
    for (const input of queryAll("input[type=file]")) if (!isVisible(input)) found.push([input, "field"]);
    if (document.documentElement?.scrollHeight > innerHeight + 200) found.push([document.documentElement, "scroll"]);
    return withoutWrappers(found);
  }

  // abe/page/dropped.ts
  var followed = null;
  function ancestorsOf(element) {
    const all = [];
    closest(element, (each) => {
      all.push(each);
    });
    return all;
  }
  function positionOf(title, place, isAcross) {
    const own = title.getBoundingClientRect(), box = place.getBoundingClientRect();
    const [middle, start, end] = isAcross ? [own.left + own.width / 2, box.left, box.right] : [own.top + own.height / 2, box.top, box.bottom];
    return `${Number(middle > end) - Number(middle < start)} ${ancestorsOf(place).findIndex((each) => contains(each, title))}`;
  }
  function titlesOf({ tag, kind, name, title }, place) {
    const isApart = (box) => !contains(box, place) && (box.matches("[role=alert],[role=status]") || getComputedStyle(box).position === "fixed");
    const alike = name ? namesakesOf(tag, name).filter((each) => each === title || kindOf(each) === kind) : [title].filter(isVisible);
    return alike.filter((each) => !closest(each, isApart));
  }
  function follow(grip, place) {
    const card = cardOf(grip), title = titleOf(card, grip), own = title.getBoundingClientRect(), box = place.getBoundingClientRect();
    const middle = own.left + own.width / 2, isAcross = middle < box.left || middle > box.right;
    const about = { tag: title.localName, kind: kindOf(title), name: ownText(title), title, levels: Math.max(ancestorsOf(title).indexOf(card), 0) };
    const positions = titlesOf(about, place).map((each) => positionOf(each, place, isAcross));
    followed = { ...about, place, selector: selectorOfPlace(place, card), isAcross, positions };
  }
  function movedCard() {
    const place = followed && (followed.place.isConnected ? followed.place : find(followed.selector, false));
    if (!followed || !place || !isVisible(place)) return null;
    const { isAcross, levels } = followed, earlier = [...followed.positions];
    let card = titlesOf(followed, place).find((title) => {
      const index = earlier.indexOf(positionOf(title, place, isAcross));
      if (index >= 0) earlier.splice(index, 1);
      return index < 0;
    });
    for (let level = 0; card && level < levels; level++) card = parentOf(card);
    return card ?? null;
  }

  // abe/page/looks.ts
  var ERROR_NAME = /error|danger|warn|fail|invalid|offline|negative|destructive/i;
  var SUCCESS_NAME = /success|positive/i;
  var LOADER_NAME = /spinner|spin\b|loading|loader|skeleton|shimmer|throbber|busy/i;
  var LEAST_SPREAD_OF_A_TINT = 14;
  var LEAST_SPREAD_OF_A_COLOUR = 50;
  var CONDITIONAL = /\S*[:[]\S*|\S*\b(no|not|non)[-_]\S*/g;
  var MOST_REMEMBERED = 2e3;
  var meanings = /* @__PURE__ */ new Map();
  function meaningOf(names2) {
    let found = meanings.get(names2);
    if (!found) {
      const plain = names2.replace(CONDITIONAL, "");
      found = { error: ERROR_NAME.test(plain), success: SUCCESS_NAME.test(plain), loader: LOADER_NAME.test(plain) };
      if (meanings.size < MOST_REMEMBERED) meanings.set(names2, found);
    }
    return found;
  }
  function colourOf([red, green, blue, opacity], isBackground2) {
    const most = Math.max(red, green, blue), least = Math.min(red, green, blue), spread = most - least;
    if (opacity < 12 || spread < (isBackground2 && least > 200 ? LEAST_SPREAD_OF_A_TINT : LEAST_SPREAD_OF_A_COLOUR)) return "";
    const sixth = most === red ? (green - blue) / spread : most === green ? 2 + (blue - red) / spread : 4 + (red - green) / spread;
    const hue = (sixth * 60 + 360) % 360;
    if (hue >= 335 || hue < 18) return "red";
    return hue < 56 ? "amber" : hue >= 80 && hue < 165 ? "green" : "";
  }
  var channels = /* @__PURE__ */ new Map();
  var canvas = null;
  function channelsOf(colour) {
    let found = channels.get(colour);
    if (!found) {
      canvas ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
      if (!canvas) return new Uint8ClampedArray(4);
      canvas.clearRect(0, 0, 1, 1);
      canvas.fillStyle = "transparent";
      canvas.fillStyle = colour;
      canvas.fillRect(0, 0, 1, 1);
      found = canvas.getImageData(0, 0, 1, 1).data;
      if (channels.size < MOST_REMEMBERED) channels.set(colour, found);
    }
    return found;
  }
  var opacityOf = (colour) => channelsOf(colour)[3];

  // abe/page/sight.ts
  var viewport = () => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });
  var overlap = (one, other) => ({
    left: Math.max(one.left, other.left),
    top: Math.max(one.top, other.top),
    right: Math.min(one.right, other.right),
    bottom: Math.min(one.bottom, other.bottom)
  });
  function blocker() {
    const modal = queryAll("dialog:modal").at(-1);
    if (modal) return modal;
    const covers = (element) => {
      const box = element.getBoundingClientRect();
      return box.width >= innerWidth * 0.9 && box.width < innerWidth * 10 && box.height >= innerHeight * 0.8 && !element.matches("html,body") && /fixed|absolute/.test(getComputedStyle(element).position);
    };
    for (const [across, down] of [[0.5, 0.5], [0.06, 0.6], [0.94, 0.6]]) {
      const cover = closest(elementAt(innerWidth * across, innerHeight * down), covers);
      if (cover) return cover;
    }
    return null;
  }
  function layerOf(element) {
    let layer = 0;
    closest(element, (node) => {
      layer = Number(getComputedStyle(node).zIndex) || layer;
    });
    return layer;
  }
  function opacityOver(element, across, down) {
    const hit = elementAt(across, down);
    let opacity = 0;
    if (hit && !contains(element, hit)) {
      closest(hit, (node) => {
        if (contains(node, element)) return true;
        const style = getComputedStyle(node), box = node.getBoundingClientRect();
        const isThere = across >= box.left && across <= box.right && down >= box.top && down <= box.bottom;
        if (isThere) opacity = Math.max(opacity, opacityOf(style.backgroundColor) * Number(style.opacity));
        return false;
      });
    }
    return opacity;
  }
  function sightOf(element, box, clip, cover) {
    const { left, top: top2, right, bottom } = overlap(box, clip);
    if (left > right || top2 > bottom) return "scrolled away";
    if (!cover || contains(cover, element)) return "seen";
    const isUnderAModal = cover.matches(":modal");
    if (isUnderAModal && closest(element, ":popover-open")) return "seen";
    if (!isUnderAModal && getComputedStyle(element).pointerEvents === "none") return layerOf(element) >= layerOf(cover) ? "seen" : "dimmed";
    const middle = (top2 + bottom) / 2, inCentre = opacityOver(element, (left + right) / 2, middle);
    if (inCentre === 0 && !isUnderAModal) return "seen";
    return inCentre < 255 || [left + 1, right - 1].some((across) => opacityOver(element, across, middle) < 255) ? "dimmed" : "covered";
  }

  // abe/page/dragging.ts
  var LONGEST_DELAY_MS = 400;
  var PAST_THE_MIDDLE = 0.2;
  var drag = null;
  var isHeld = false;
  var isDragging = () => isHeld;
  function pointToGrab(grip) {
    const { left, top: top2, width, height } = grip.getBoundingClientRect();
    const points = [[0.5, 0.5], [0.85, 0.5], [0.5, 0.12], [0.5, 0.88], [0.03, 0.5]].map(([across, down]) => ({ x: left + width * across, y: top2 + height * down }));
    const isBare = ({ x, y }) => closest(elementAt(x, y), (each) => each === grip || each.matches(`${CLICKABLE},${FIELDS}`)) === grip;
    return points.find(isBare) ?? pointOn(grip);
  }
  function pointToDrop(start, place) {
    const { left, right, top: top2, bottom } = overlap(place.getBoundingClientRect(), viewport());
    const x = (left + right) / 2, y = (top2 + bottom) / 2;
    if (start.x >= left && start.x <= right) return { x: start.x, y: y + Math.sign(y - start.y) * (bottom - top2) * PAST_THE_MIDDLE };
    return { x: x + Math.sign(x - start.x) * (right - left) * PAST_THE_MIDDLE, y };
  }
  var isThereAlready = (grip, place) => contains(place, cardOf(grip));
  function wayTo(start, place) {
    const end = pointToDrop(start, place);
    return { x: end.x - start.x, y: end.y - start.y };
  }
  function beginDrag(grip, start, place) {
    follow(grip, place);
    drag = { start, place, timers: new Set(armed.keys()) };
    return wayTo(start, place);
  }
  async function holdDrag() {
    isHeld = true;
    const known = drag?.timers, fresh = [...armed].filter(([id, timer]) => known && !known.has(id) && timer.wait <= LONGEST_DELAY_MS);
    const wait = Math.max(0, ...fresh.map(([, timer]) => timer.due - pageNow()));
    await native.Promise.all([new native.Promise((resolve) => native.setTimeout(resolve, wait + 1)), ...childFrames().map((child) => child.abe.holdDrag())]);
    await nextFrame();
  }
  function aimDrag() {
    if (!drag) return childFrames().map((child) => child.abe.aimDrag()).find(Boolean) ?? null;
    const { start, place } = drag;
    if (!place.isConnected) return null;
    if (!isVisible(place)) return "gone";
    const whole = place.getBoundingClientRect(), { left, right, top: top2, bottom } = overlap(whole, viewport());
    const isInView = right - left >= Math.min(whole.width, innerWidth) / 2 && bottom - top2 >= Math.min(whole.height, innerHeight / 4) / 2;
    if (!isInView) place.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
    return wayTo(start, place);
  }
  function endDrag() {
    drag = null;
    isHeld = false;
    for (const child of childFrames()) child.abe.endDrag();
  }

  // abe/page/icons.ts
  function shapeOfIcon(svg) {
    const parts = [...svg.querySelectorAll("path,line,rect,circle,polygon,polyline")].slice(0, 6).map((part) => [part, getComputedStyle(part)]).filter(([, style]) => style.fill !== "none" || style.stroke !== "none");
    const boxes = parts.map(([part]) => part.getBBox());
    const left = Math.min(...boxes.map((box) => box.x)), top2 = Math.min(...boxes.map((box) => box.y));
    const width = Math.max(...boxes.map((box) => box.x + box.width)) - left, height = Math.max(...boxes.map((box) => box.y + box.height)) - top2;
    if (!parts.length || !(width + height > 0)) return "";
    const isInked = (across, down) => parts.some(([part, style]) => {
      const point = new DOMPoint(left + width * across, top2 + height * down);
      return style.fill !== "none" && part.isPointInFill(point) || style.stroke !== "none" && part.isPointInStroke(point);
    });
    if (Math.max(width, height) > 3 * Math.min(width, height)) {
      const along = Array.from({ length: 21 }, (_, at) => width > height ? isInked(at / 20, 0.5) : isInked(0.5, at / 20));
      return along.filter((inked, at) => inked && !along[at - 1]).length === 3 ? "dots" : "";
    }
    const hasArms = [0.1, 0.3, 0.5, 0.7, 0.9].every((at) => isInked(at, 0.5) && isInked(0.5, at));
    const hasCorners = [0.15, 0.85].some((across) => [0.15, 0.85].some((down) => isInked(across, down)));
    return hasArms && !hasCorners ? "plus" : "";
  }

  // abe/page/describing.ts
  var MOST_ANSWERS = 4;
  function unmarkedDialogOf(button, cache) {
    const box = closest(parentOf(button), (node) => /fixed|absolute/.test(getComputedStyle(node).position));
    const cover = box && inside(box, BUTTONS, cache).length <= MOST_ANSWERS && remembered(cache, blocker, blocker);
    return cover && inside(cover, CLICKABLE, cache).every((each) => contains(box, each)) ? box : null;
  }
  function questionOf(button, cache) {
    const { form } = button, bare = form && !inside(form, FIELDS, cache).some(isVisible);
    const box = closest(button, DIALOGS) ?? (bare ? parentOf(form) : unmarkedDialogOf(button, cache));
    if (!box || inside(box, BUTTONS, cache).length > MOST_ANSWERS) return "";
    const texts = document.createTreeWalker(box, NodeFilter.SHOW_TEXT);
    let words = "";
    while (words.length < 300 && texts.nextNode()) {
      const holder = texts.currentNode.parentElement;
      if (holder && !holder.closest(`${CLICKABLE},label`) && holder.checkVisibility()) words = tidy(`${words} ${texts.currentNode.nodeValue}`, 300);
    }
    return words;
  }
  var opensAList = (element) => /true|menu/.test(attribute(element, "aria-haspopup")) || !element.matches("[role=combobox]") && (element.matches(LISTS) || [...element.children].some((child) => child.matches(LISTS)));
  var isOption = (element) => element.matches("[role=option],[role=radio],[role=listbox] a");
  function hintsOf(element) {
    const icon = element.querySelector("i,svg,img,use,[class*=icon]");
    const own = ["id", "class", "name", "title", "aria-label", "data-action", "data-testid", "data-confirm"];
    const drawn = ["class", "src", "data-icon", "href", "name", "icon"].map((name) => icon ? attribute(icon, name).slice(-60) : "");
    const svg = element.matches(BUTTONS) && !element.textContent.trim() && element.querySelector("svg");
    const shape = svg && shapeOfIcon(svg) || (opensAList(element) ? "dots" : "");
    return tidy([shape, ...own.map((name) => attribute(element, name)), ...drawn].join(" "), 240);
  }
  var isNamed = (element, selectors, exactly = false) => selectors.some((selector) => {
    const [, css, text] = /^(?:text=|(.*?):has-text\()["']?(.*?)["']?\)?$/.exec(selector) ?? ["", selector, ""];
    try {
      const named = exactly ? element.matches(css) && element : closest(element, css || "*");
      return named && (!text || textOf(named).toLowerCase().includes(text.toLowerCase()));
    } catch {
      return false;
    }
  });
  var tickedRows = () => queryAll("input[type=checkbox]:checked:not([required]),[role=checkbox][aria-checked=true]").filter((box) => closest(box, ROWS) && !closest(box, "thead,[role=menu],[role=listbox]")).length;
  var addressOf = (element) => element.matches("a[href],area[href]") ? attribute(element, "href") : "";
  var resolved = (address) => /^(#?$|#!$|javascript:)/i.test(address) ? "" : URL.parse(address, document.baseURI)?.href ?? "";
  var isFurniture = (element, css) => Boolean(closest(element, `${css},${DIALOGS}`)?.matches(css) && !closest(closest(element, css), DIALOGS));
  function isTab(element) {
    if (element.matches("[role=tab]")) return !element.matches("[aria-selected=true]");
    const part = closest(element, "li") && attribute(element, "href").startsWith("#") && document.getElementById(attribute(element, "href").slice(1));
    return Boolean(part && !part.checkVisibility());
  }
  function describeControl(element, kind, policy, cache = /* @__PURE__ */ new Map()) {
    const names2 = kind === "scroll" ? [] : namesOf(element), href = kind === "click" ? resolved(addressOf(element)) : "";
    const control = {
      kind: href && !isOption(element) ? "link" : kind,
      label: names2[0]?.slice(0, 60).trim() ?? "",
      name: [...new Set(names2)].join("\n"),
      href,
      selector: "",
      hints: hintsOf(element),
      disabled: isDisabled(element) || element.matches(".disabled,.is-disabled"),
      is_button: element.matches(`${BUTTONS},[role=menuitem]`),
      method: attribute(element, "data-method") || attribute(element, "data-turbo-method") || (["post", "put", "patch", "delete"].find((verb) => element.hasAttribute(`hx-${verb}`)) ?? ""),
      furniture: isFurniture(element, FURNITURE),
      in_dialog: Boolean(closest(element, DIALOGS)),
      in_navigation: isFurniture(element, "nav,[role=navigation]"),
      excluded: isNamed(element, policy.exclude),
      allowed: isNamed(element, policy.allow),
      in_form: Boolean(closest(element, "form")),
      is_option: isOption(element),
      in_row: Boolean(closest(element, ROWS)),
      in_toolbar: kind !== "field" && isInToolbar(element, cache),
      is_tab: isTab(element),
      is_switch: element.matches("[role=switch],[role=checkbox],[role=menuitemcheckbox],[aria-pressed]")
    };
    if (kind === "field") control.field = { ...describeField(element), given: policy.fields.find((css) => isNamed(element, [css], true)) };
    if (kind !== "click" || !element.matches(BUTTONS)) return control;
    const form = element.form ?? closest(element, "form");
    control.question = questionOf(element, cache);
    control.submits = Boolean(form) && submits(element);
    if (form && control.submits) {
      const action = attribute(element, "formaction") || attribute(form, "action");
      control.href = action ? resolved(action) : location.href;
      control.method = form.querySelector("input[name=_method]")?.value || attribute(form, "method");
      control.validates = !form.noValidate && !element.formNoValidate;
    }
    return control;
  }
  var describeTarget = (element, policy) => ({ ...describeControl(element, element.matches(FIELDS) ? "field" : "click", policy), ticked_rows: tickedRows() });
  function describeDrag(grip, place, policy) {
    const card = cardOf(grip), own = describeControl(grip, "drag", policy), name = nameOfPlace(place, card);
    const isNeighbour = isCardBeside(place, card);
    const end = pointToDrop(pointOn(grip) ?? { x: 0, y: 0 }, place), under = elementAt(end.x, end.y);
    const marks2 = place.textContent.trim() ? `${attribute(place, "id")} ${attribute(place, "class")}` : hintsOf(place);
    return {
      ...own,
      label: nameOfCard(card, grip),
      to_label: name,
      name: isNeighbour ? "" : `${name}
${wordsOfZone(place, card)}`,
      hints: isNeighbour ? "" : tidy(marks2, 240),
      is_button: false,
      in_row: true,
      ticked_rows: tickedRows(),
      allowed: isNamed(place, policy.allow),
      excluded: own.excluded || isNamed(under && contains(place, under) ? under : place, policy.exclude)
    };
  }

  // abe/page/records.ts
  var MOST_OWN_RECORDS = 12;
  function boxesOfOwnWords(expression) {
    const boxes = /* @__PURE__ */ new Map(), pattern = new RegExp(expression);
    const texts = document.createTreeWalker(document.body ?? document, NodeFilter.SHOW_TEXT);
    for (let found = 0, left = MOST_ELEMENTS; found < MOST_OWN_RECORDS && left-- && texts.nextNode(); ) {
      const word = pattern.exec((texts.currentNode.nodeValue ?? "").slice(0, 500))?.[0];
      let box = texts.currentNode.parentElement;
      if (!word || !box || box.closest(`script,style,${FIELDS}`) || !box.checkVisibility()) continue;
      const row = box.closest(ROWS), isHeading = Boolean(box.closest("h1,h2,h3,h4,h5,h6,[role=heading]"));
      const outermost = isHeading ? null : row?.parentElement;
      if (!isHeading && !row) continue;
      for (found++; box && box !== outermost && !box.matches("body,main,table,tbody,ul,ol") && box.getElementsByTagName("*").length < 200; box = box.parentElement) {
        if (!boxes.has(box)) boxes.set(box, word);
      }
    }
    return boxes;
  }
  function selectorInOwnRecord(element, boxes) {
    const box = boxes.size ? closest(parentOf(element), (node) => boxes.has(node)) : null;
    const row = box && (closest(box, (node) => boxes.has(node) && node.matches(ROWS)) ?? box);
    const nearest = closest(element, ROWS);
    if (!row || nearest && !boxes.has(nearest)) return null;
    const css = [CSS.escape(row.localName), ...stableClasses(row).slice(0, 2)].join("."), word = boxes.get(row) ?? "";
    if (matching(css, word).next().value !== row) return null;
    for (const [inner, text] of descriptions(element, true)) {
      const own = matching(inner, text).filter((each) => row.contains(each)).take(2).toArray();
      if (own.length === 1 && own[0] === element) {
        return `${css}:has-text(${quote(word)}) >> ${text ? `${inner}:has-text(${quote(text)})` : inner}`;
      }
    }
    return null;
  }

  // node_modules/dom-accessibility-api/dist/polyfills/array.from.mjs
  var toStr = Object.prototype.toString;
  function isCallable(fn) {
    return typeof fn === "function" || toStr.call(fn) === "[object Function]";
  }
  function toInteger(value) {
    var number = Number(value);
    if (isNaN(number)) {
      return 0;
    }
    if (number === 0 || !isFinite(number)) {
      return number;
    }
    return (number > 0 ? 1 : -1) * Math.floor(Math.abs(number));
  }
  var maxSafeInteger = Math.pow(2, 53) - 1;
  function toLength(value) {
    var len = toInteger(value);
    return Math.min(Math.max(len, 0), maxSafeInteger);
  }
  function arrayFrom(arrayLike, mapFn) {
    var C = Array;
    var items = Object(arrayLike);
    if (arrayLike == null) {
      throw new TypeError("Array.from requires an array-like object - not null or undefined");
    }
    if (typeof mapFn !== "undefined") {
      if (!isCallable(mapFn)) {
        throw new TypeError("Array.from: when provided, the second argument must be a function");
      }
    }
    var len = toLength(items.length);
    var A = isCallable(C) ? Object(new C(len)) : new Array(len);
    var k = 0;
    var kValue;
    while (k < len) {
      kValue = items[k];
      if (mapFn) {
        A[k] = mapFn(kValue, k);
      } else {
        A[k] = kValue;
      }
      k += 1;
    }
    A.length = len;
    return A;
  }

  // node_modules/dom-accessibility-api/dist/polyfills/SetLike.mjs
  function _typeof(o) {
    "@babel/helpers - typeof";
    return _typeof = "function" == typeof Symbol && "symbol" == typeof Symbol.iterator ? function(o2) {
      return typeof o2;
    } : function(o2) {
      return o2 && "function" == typeof Symbol && o2.constructor === Symbol && o2 !== Symbol.prototype ? "symbol" : typeof o2;
    }, _typeof(o);
  }
  function _classCallCheck(instance, Constructor) {
    if (!(instance instanceof Constructor)) {
      throw new TypeError("Cannot call a class as a function");
    }
  }
  function _defineProperties(target, props) {
    for (var i = 0; i < props.length; i++) {
      var descriptor = props[i];
      descriptor.enumerable = descriptor.enumerable || false;
      descriptor.configurable = true;
      if ("value" in descriptor) descriptor.writable = true;
      Object.defineProperty(target, _toPropertyKey(descriptor.key), descriptor);
    }
  }
  function _createClass(Constructor, protoProps, staticProps) {
    if (protoProps) _defineProperties(Constructor.prototype, protoProps);
    if (staticProps) _defineProperties(Constructor, staticProps);
    Object.defineProperty(Constructor, "prototype", { writable: false });
    return Constructor;
  }
  function _defineProperty(obj, key, value) {
    key = _toPropertyKey(key);
    if (key in obj) {
      Object.defineProperty(obj, key, { value, enumerable: true, configurable: true, writable: true });
    } else {
      obj[key] = value;
    }
    return obj;
  }
  function _toPropertyKey(t) {
    var i = _toPrimitive(t, "string");
    return "symbol" == _typeof(i) ? i : i + "";
  }
  function _toPrimitive(t, r) {
    if ("object" != _typeof(t) || !t) return t;
    var e = t[Symbol.toPrimitive];
    if (void 0 !== e) {
      var i = e.call(t, r || "default");
      if ("object" != _typeof(i)) return i;
      throw new TypeError("@@toPrimitive must return a primitive value.");
    }
    return ("string" === r ? String : Number)(t);
  }
  var SetLike = /* @__PURE__ */ (function() {
    function SetLike2() {
      var items = arguments.length > 0 && arguments[0] !== void 0 ? arguments[0] : [];
      _classCallCheck(this, SetLike2);
      _defineProperty(this, "items", void 0);
      this.items = items;
    }
    return _createClass(SetLike2, [{
      key: "add",
      value: function add(value) {
        if (this.has(value) === false) {
          this.items.push(value);
        }
        return this;
      }
    }, {
      key: "clear",
      value: function clear() {
        this.items = [];
      }
    }, {
      key: "delete",
      value: function _delete(value) {
        var previousLength = this.items.length;
        this.items = this.items.filter(function(item) {
          return item !== value;
        });
        return previousLength !== this.items.length;
      }
    }, {
      key: "forEach",
      value: function forEach(callbackfn) {
        var _this = this;
        this.items.forEach(function(item) {
          callbackfn(item, item, _this);
        });
      }
    }, {
      key: "has",
      value: function has(value) {
        return this.items.indexOf(value) !== -1;
      }
    }, {
      key: "size",
      get: function get() {
        return this.items.length;
      }
    }]);
  })();
  var SetLike_default = typeof Set === "undefined" ? Set : SetLike;

  // node_modules/dom-accessibility-api/dist/getRole.mjs
  function getLocalName(element) {
    var _element$localName;
    return (
      // eslint-disable-next-line no-restricted-properties -- actual guard for environments without localName
      (_element$localName = element.localName) !== null && _element$localName !== void 0 ? _element$localName : (
        // eslint-disable-next-line no-restricted-properties -- required for the fallback
        element.tagName.toLowerCase()
      )
    );
  }
  var localNameToRoleMappings = {
    article: "article",
    aside: "complementary",
    button: "button",
    datalist: "listbox",
    dd: "definition",
    details: "group",
    dialog: "dialog",
    dt: "term",
    fieldset: "group",
    figure: "figure",
    // WARNING: Only with an accessible name
    form: "form",
    footer: "contentinfo",
    h1: "heading",
    h2: "heading",
    h3: "heading",
    h4: "heading",
    h5: "heading",
    h6: "heading",
    header: "banner",
    hr: "separator",
    html: "document",
    legend: "legend",
    li: "listitem",
    math: "math",
    main: "main",
    menu: "list",
    nav: "navigation",
    ol: "list",
    optgroup: "group",
    // WARNING: Only in certain context
    option: "option",
    output: "status",
    progress: "progressbar",
    // WARNING: Only with an accessible name
    section: "region",
    summary: "button",
    table: "table",
    tbody: "rowgroup",
    textarea: "textbox",
    tfoot: "rowgroup",
    // WARNING: Only in certain context
    td: "cell",
    th: "columnheader",
    thead: "rowgroup",
    tr: "row",
    ul: "list"
  };
  var prohibitedAttributes = {
    caption: /* @__PURE__ */ new Set(["aria-label", "aria-labelledby"]),
    code: /* @__PURE__ */ new Set(["aria-label", "aria-labelledby"]),
    deletion: /* @__PURE__ */ new Set(["aria-label", "aria-labelledby"]),
    emphasis: /* @__PURE__ */ new Set(["aria-label", "aria-labelledby"]),
    generic: /* @__PURE__ */ new Set(["aria-label", "aria-labelledby", "aria-roledescription"]),
    insertion: /* @__PURE__ */ new Set(["aria-label", "aria-labelledby"]),
    none: /* @__PURE__ */ new Set(["aria-label", "aria-labelledby"]),
    paragraph: /* @__PURE__ */ new Set(["aria-label", "aria-labelledby"]),
    presentation: /* @__PURE__ */ new Set(["aria-label", "aria-labelledby"]),
    strong: /* @__PURE__ */ new Set(["aria-label", "aria-labelledby"]),
    subscript: /* @__PURE__ */ new Set(["aria-label", "aria-labelledby"]),
    superscript: /* @__PURE__ */ new Set(["aria-label", "aria-labelledby"])
  };
  function hasGlobalAriaAttributes(element, role) {
    return [
      "aria-atomic",
      "aria-busy",
      "aria-controls",
      "aria-current",
      "aria-description",
      "aria-describedby",
      "aria-details",
      // "disabled",
      "aria-dropeffect",
      // "errormessage",
      "aria-flowto",
      "aria-grabbed",
      // "haspopup",
      "aria-hidden",
      // "invalid",
      "aria-keyshortcuts",
      "aria-label",
      "aria-labelledby",
      "aria-live",
      "aria-owns",
      "aria-relevant",
      "aria-roledescription"
    ].some(function(attributeName) {
      var _prohibitedAttributes;
      return element.hasAttribute(attributeName) && !((_prohibitedAttributes = prohibitedAttributes[role]) !== null && _prohibitedAttributes !== void 0 && _prohibitedAttributes.has(attributeName));
    });
  }
  function ignorePresentationalRole(element, implicitRole) {
    return hasGlobalAriaAttributes(element, implicitRole);
  }
  function getRole(element) {
    var explicitRole = getExplicitRole(element);
    if (explicitRole === null || presentationRoles.indexOf(explicitRole) !== -1) {
      var implicitRole = getImplicitRole(element);
      if (presentationRoles.indexOf(explicitRole || "") === -1 || ignorePresentationalRole(element, implicitRole || "")) {
        return implicitRole;
      }
    }
    return explicitRole;
  }
  function getImplicitRole(element) {
    var mappedByTag = localNameToRoleMappings[getLocalName(element)];
    if (mappedByTag !== void 0) {
      return mappedByTag;
    }
    switch (getLocalName(element)) {
      case "a":
      case "area":
      case "link":
        if (element.hasAttribute("href")) {
          return "link";
        }
        break;
      case "img":
        if (element.getAttribute("alt") === "" && !ignorePresentationalRole(element, "img")) {
          return "presentation";
        }
        return "img";
      case "input": {
        var _ref = element, type = _ref.type;
        switch (type) {
          case "button":
          case "image":
          case "reset":
          case "submit":
            return "button";
          case "checkbox":
          case "radio":
            return type;
          case "range":
            return "slider";
          case "email":
          case "tel":
          case "text":
          case "url":
            if (element.hasAttribute("list")) {
              return "combobox";
            }
            return "textbox";
          case "search":
            if (element.hasAttribute("list")) {
              return "combobox";
            }
            return "searchbox";
          case "number":
            return "spinbutton";
          default:
            return null;
        }
      }
      case "select":
        if (element.hasAttribute("multiple") || element.size > 1) {
          return "listbox";
        }
        return "combobox";
    }
    return null;
  }
  function getExplicitRole(element) {
    var role = element.getAttribute("role");
    if (role !== null) {
      var explicitRole = role.trim().split(" ")[0];
      if (explicitRole.length > 0) {
        return explicitRole;
      }
    }
    return null;
  }

  // node_modules/dom-accessibility-api/dist/util.mjs
  var presentationRoles = ["presentation", "none"];
  function isElement2(node) {
    return node !== null && node.nodeType === node.ELEMENT_NODE;
  }
  function isHTMLTableCaptionElement(node) {
    return isElement2(node) && getLocalName(node) === "caption";
  }
  function isHTMLInputElement(node) {
    return isElement2(node) && getLocalName(node) === "input";
  }
  function isHTMLOptGroupElement(node) {
    return isElement2(node) && getLocalName(node) === "optgroup";
  }
  function isHTMLSelectElement(node) {
    return isElement2(node) && getLocalName(node) === "select";
  }
  function isHTMLTableElement(node) {
    return isElement2(node) && getLocalName(node) === "table";
  }
  function isHTMLTextAreaElement(node) {
    return isElement2(node) && getLocalName(node) === "textarea";
  }
  function safeWindow(node) {
    var _ref = node.ownerDocument === null ? node : node.ownerDocument, defaultView = _ref.defaultView;
    if (defaultView === null) {
      throw new TypeError("no window available");
    }
    return defaultView;
  }
  function isHTMLFieldSetElement(node) {
    return isElement2(node) && getLocalName(node) === "fieldset";
  }
  function isHTMLLegendElement(node) {
    return isElement2(node) && getLocalName(node) === "legend";
  }
  function isHTMLSlotElement(node) {
    return isElement2(node) && getLocalName(node) === "slot";
  }
  function isSVGElement(node) {
    return isElement2(node) && node.ownerSVGElement !== void 0;
  }
  function isSVGSVGElement(node) {
    return isElement2(node) && getLocalName(node) === "svg";
  }
  function isSVGTitleElement(node) {
    return isSVGElement(node) && getLocalName(node) === "title";
  }
  function queryIdRefs(node, attributeName) {
    if (isElement2(node) && node.hasAttribute(attributeName)) {
      var ids = node.getAttribute(attributeName).split(" ");
      var root = node.getRootNode ? node.getRootNode() : node.ownerDocument;
      return ids.map(function(id) {
        return root.getElementById(id);
      }).filter(
        function(element) {
          return element !== null;
        }
        // TODO: why does this not narrow?
      );
    }
    return [];
  }
  function hasAnyConcreteRoles(node, roles) {
    if (isElement2(node)) {
      return roles.indexOf(getRole(node)) !== -1;
    }
    return false;
  }

  // node_modules/dom-accessibility-api/dist/accessible-name-and-description.mjs
  function asFlatString(s) {
    return s.trim().replace(/\s\s+/g, " ");
  }
  function isHidden(node, getComputedStyleImplementation) {
    if (!isElement2(node)) {
      return false;
    }
    if (node.hasAttribute("hidden") || node.getAttribute("aria-hidden") === "true") {
      return true;
    }
    var style = getComputedStyleImplementation(node);
    return style.getPropertyValue("display") === "none" || style.getPropertyValue("visibility") === "hidden";
  }
  function isControl(node) {
    return hasAnyConcreteRoles(node, ["button", "combobox", "listbox", "textbox"]) || hasAbstractRole(node, "range");
  }
  function hasAbstractRole(node, role) {
    if (!isElement2(node)) {
      return false;
    }
    switch (role) {
      case "range":
        return hasAnyConcreteRoles(node, ["meter", "progressbar", "scrollbar", "slider", "spinbutton"]);
      default:
        throw new TypeError("No knowledge about abstract role '".concat(role, "'. This is likely a bug :("));
    }
  }
  function querySelectorAllSubtree(element, selectors) {
    var elements = arrayFrom(element.querySelectorAll(selectors));
    queryIdRefs(element, "aria-owns").forEach(function(root) {
      elements.push.apply(elements, arrayFrom(root.querySelectorAll(selectors)));
    });
    return elements;
  }
  function querySelectedOptions(listbox) {
    if (isHTMLSelectElement(listbox)) {
      return listbox.selectedOptions || querySelectorAllSubtree(listbox, "[selected]");
    }
    return querySelectorAllSubtree(listbox, '[aria-selected="true"]');
  }
  function isMarkedPresentational(node) {
    return hasAnyConcreteRoles(node, presentationRoles);
  }
  function isNativeHostLanguageTextAlternativeElement(node) {
    return isHTMLTableCaptionElement(node);
  }
  function allowsNameFromContent(node) {
    return hasAnyConcreteRoles(node, ["button", "cell", "checkbox", "columnheader", "gridcell", "heading", "label", "legend", "link", "menuitem", "menuitemcheckbox", "menuitemradio", "option", "radio", "row", "rowheader", "switch", "tab", "tooltip", "treeitem"]);
  }
  function isDescendantOfNativeHostLanguageTextAlternativeElement(node) {
    return false;
  }
  function getValueOfTextbox(element) {
    if (isHTMLInputElement(element) || isHTMLTextAreaElement(element)) {
      return element.value;
    }
    return element.textContent || "";
  }
  function getTextualContent(declaration) {
    var content = declaration.getPropertyValue("content");
    if (/^["'].*["']$/.test(content)) {
      return content.slice(1, -1);
    }
    return "";
  }
  function isLabelableElement(element) {
    var localName = getLocalName(element);
    return localName === "button" || localName === "input" && element.getAttribute("type") !== "hidden" || localName === "meter" || localName === "output" || localName === "progress" || localName === "select" || localName === "textarea";
  }
  function findLabelableElement(element) {
    if (isLabelableElement(element)) {
      return element;
    }
    var labelableElement = null;
    element.childNodes.forEach(function(childNode) {
      if (labelableElement === null && isElement2(childNode)) {
        var descendantLabelableElement = findLabelableElement(childNode);
        if (descendantLabelableElement !== null) {
          labelableElement = descendantLabelableElement;
        }
      }
    });
    return labelableElement;
  }
  function getControlOfLabel(label) {
    if (label.control !== void 0) {
      return label.control;
    }
    var htmlFor = label.getAttribute("for");
    if (htmlFor !== null) {
      return label.ownerDocument.getElementById(htmlFor);
    }
    return findLabelableElement(label);
  }
  function getLabels(element) {
    var labelsProperty = element.labels;
    if (labelsProperty === null) {
      return labelsProperty;
    }
    if (labelsProperty !== void 0) {
      return arrayFrom(labelsProperty);
    }
    if (!isLabelableElement(element)) {
      return null;
    }
    var document2 = element.ownerDocument;
    return arrayFrom(document2.querySelectorAll("label")).filter(function(label) {
      return getControlOfLabel(label) === element;
    });
  }
  function getSlotContents(slot) {
    var assignedNodes = slot.assignedNodes();
    if (assignedNodes.length === 0) {
      return arrayFrom(slot.childNodes);
    }
    return assignedNodes;
  }
  function computeTextAlternative(root) {
    var options = arguments.length > 1 && arguments[1] !== void 0 ? arguments[1] : {};
    var consultedNodes = new SetLike_default();
    var computedStyles2 = typeof Map === "undefined" ? void 0 : /* @__PURE__ */ new Map();
    var window2 = safeWindow(root);
    var _options$compute = options.compute, compute = _options$compute === void 0 ? "name" : _options$compute, _options$computedStyl = options.computedStyleSupportsPseudoElements, computedStyleSupportsPseudoElements = _options$computedStyl === void 0 ? options.getComputedStyle !== void 0 : _options$computedStyl, _options$getComputedS = options.getComputedStyle, uncachedGetComputedStyle = _options$getComputedS === void 0 ? window2.getComputedStyle.bind(window2) : _options$getComputedS, _options$hidden = options.hidden, hidden = _options$hidden === void 0 ? false : _options$hidden;
    var getComputedStyle2 = function getComputedStyle3(el, pseudoElement) {
      if (pseudoElement !== void 0) {
        throw new Error("use uncachedGetComputedStyle directly for pseudo elements");
      }
      if (computedStyles2 === void 0) {
        return uncachedGetComputedStyle(el);
      }
      var cachedStyles = computedStyles2.get(el);
      if (cachedStyles) {
        return cachedStyles;
      }
      var style = uncachedGetComputedStyle(el, pseudoElement);
      computedStyles2.set(el, style);
      return style;
    };
    function computeMiscTextAlternative(node, context) {
      var accumulatedText = "";
      if (isElement2(node) && computedStyleSupportsPseudoElements) {
        var pseudoBefore = uncachedGetComputedStyle(node, "::before");
        var beforeContent = getTextualContent(pseudoBefore);
        accumulatedText = "".concat(beforeContent, " ").concat(accumulatedText);
      }
      var childNodes = isHTMLSlotElement(node) ? getSlotContents(node) : arrayFrom(node.childNodes).concat(queryIdRefs(node, "aria-owns"));
      childNodes.forEach(function(child) {
        var result = computeTextAlternative2(child, {
          isEmbeddedInLabel: context.isEmbeddedInLabel,
          isReferenced: false,
          recursion: true
        });
        var display = isElement2(child) ? getComputedStyle2(child).getPropertyValue("display") : "inline";
        var separator = display !== "inline" ? " " : "";
        accumulatedText += "".concat(separator).concat(result).concat(separator);
      });
      if (isElement2(node) && computedStyleSupportsPseudoElements) {
        var pseudoAfter = uncachedGetComputedStyle(node, "::after");
        var afterContent = getTextualContent(pseudoAfter);
        accumulatedText = "".concat(accumulatedText, " ").concat(afterContent);
      }
      return accumulatedText.trim();
    }
    function useAttribute(element, attributeName) {
      var attribute2 = element.getAttributeNode(attributeName);
      if (attribute2 !== null && !consultedNodes.has(attribute2) && attribute2.value.trim() !== "") {
        consultedNodes.add(attribute2);
        return attribute2.value;
      }
      return null;
    }
    function computeTooltipAttributeValue(node) {
      if (!isElement2(node)) {
        return null;
      }
      return useAttribute(node, "title");
    }
    function computeElementTextAlternative(node) {
      if (!isElement2(node)) {
        return null;
      }
      if (isHTMLFieldSetElement(node)) {
        consultedNodes.add(node);
        var children = arrayFrom(node.childNodes);
        for (var i = 0; i < children.length; i += 1) {
          var child = children[i];
          if (isHTMLLegendElement(child)) {
            return computeTextAlternative2(child, {
              isEmbeddedInLabel: false,
              isReferenced: false,
              recursion: false
            });
          }
        }
      } else if (isHTMLTableElement(node)) {
        consultedNodes.add(node);
        var _children = arrayFrom(node.childNodes);
        for (var _i = 0; _i < _children.length; _i += 1) {
          var _child = _children[_i];
          if (isHTMLTableCaptionElement(_child)) {
            return computeTextAlternative2(_child, {
              isEmbeddedInLabel: false,
              isReferenced: false,
              recursion: false
            });
          }
        }
      } else if (isSVGSVGElement(node)) {
        consultedNodes.add(node);
        var _children2 = arrayFrom(node.childNodes);
        for (var _i2 = 0; _i2 < _children2.length; _i2 += 1) {
          var _child2 = _children2[_i2];
          if (isSVGTitleElement(_child2)) {
            return _child2.textContent;
          }
        }
        return null;
      } else if (getLocalName(node) === "img" || getLocalName(node) === "area") {
        var nameFromAlt = useAttribute(node, "alt");
        if (nameFromAlt !== null) {
          return nameFromAlt;
        }
      } else if (isHTMLOptGroupElement(node)) {
        var nameFromLabel = useAttribute(node, "label");
        if (nameFromLabel !== null) {
          return nameFromLabel;
        }
      }
      if (isHTMLInputElement(node) && (node.type === "button" || node.type === "submit" || node.type === "reset")) {
        var nameFromValue = useAttribute(node, "value");
        if (nameFromValue !== null) {
          return nameFromValue;
        }
        if (node.type === "submit") {
          return "Submit";
        }
        if (node.type === "reset") {
          return "Reset";
        }
      }
      var labels = getLabels(node);
      if (labels !== null && labels.length !== 0) {
        consultedNodes.add(node);
        return arrayFrom(labels).map(function(element) {
          return computeTextAlternative2(element, {
            isEmbeddedInLabel: true,
            isReferenced: false,
            recursion: true
          });
        }).filter(function(label) {
          return label.length > 0;
        }).join(" ");
      }
      if (isHTMLInputElement(node) && node.type === "image") {
        var _nameFromAlt = useAttribute(node, "alt");
        if (_nameFromAlt !== null) {
          return _nameFromAlt;
        }
        var nameFromTitle = useAttribute(node, "title");
        if (nameFromTitle !== null) {
          return nameFromTitle;
        }
        return "Submit Query";
      }
      if (hasAnyConcreteRoles(node, ["button"])) {
        var nameFromSubTree = computeMiscTextAlternative(node, {
          isEmbeddedInLabel: false,
          isReferenced: false
        });
        if (nameFromSubTree !== "") {
          return nameFromSubTree;
        }
      }
      return null;
    }
    function computeTextAlternative2(current, context) {
      if (consultedNodes.has(current)) {
        return "";
      }
      if (!hidden && isHidden(current, getComputedStyle2) && !context.isReferenced) {
        consultedNodes.add(current);
        return "";
      }
      var labelAttributeNode = isElement2(current) ? current.getAttributeNode("aria-labelledby") : null;
      var labelElements = labelAttributeNode !== null && !consultedNodes.has(labelAttributeNode) ? queryIdRefs(current, "aria-labelledby") : [];
      if (compute === "name" && !context.isReferenced && labelElements.length > 0) {
        consultedNodes.add(labelAttributeNode);
        return labelElements.map(function(element) {
          return computeTextAlternative2(element, {
            isEmbeddedInLabel: context.isEmbeddedInLabel,
            isReferenced: true,
            // this isn't recursion as specified, otherwise we would skip
            // `aria-label` in
            // <input id="myself" aria-label="foo" aria-labelledby="myself"
            recursion: false
          });
        }).join(" ");
      }
      var skipToStep2E = context.recursion && isControl(current) && compute === "name";
      if (!skipToStep2E) {
        var ariaLabel = (isElement2(current) && current.getAttribute("aria-label") || "").trim();
        if (ariaLabel !== "" && compute === "name") {
          consultedNodes.add(current);
          return ariaLabel;
        }
        if (!isMarkedPresentational(current)) {
          var elementTextAlternative = computeElementTextAlternative(current);
          if (elementTextAlternative !== null) {
            consultedNodes.add(current);
            return elementTextAlternative;
          }
        }
      }
      if (hasAnyConcreteRoles(current, ["menu"])) {
        consultedNodes.add(current);
        return "";
      }
      if (skipToStep2E || context.isEmbeddedInLabel || context.isReferenced) {
        if (hasAnyConcreteRoles(current, ["combobox", "listbox"])) {
          consultedNodes.add(current);
          var selectedOptions = querySelectedOptions(current);
          if (selectedOptions.length === 0) {
            return isHTMLInputElement(current) ? current.value : "";
          }
          return arrayFrom(selectedOptions).map(function(selectedOption) {
            return computeTextAlternative2(selectedOption, {
              isEmbeddedInLabel: context.isEmbeddedInLabel,
              isReferenced: false,
              recursion: true
            });
          }).join(" ");
        }
        if (hasAbstractRole(current, "range")) {
          consultedNodes.add(current);
          if (current.hasAttribute("aria-valuetext")) {
            return current.getAttribute("aria-valuetext");
          }
          if (current.hasAttribute("aria-valuenow")) {
            return current.getAttribute("aria-valuenow");
          }
          return current.getAttribute("value") || "";
        }
        if (hasAnyConcreteRoles(current, ["textbox"])) {
          consultedNodes.add(current);
          return getValueOfTextbox(current);
        }
      }
      if (allowsNameFromContent(current) || isElement2(current) && context.isReferenced || isNativeHostLanguageTextAlternativeElement(current) || isDescendantOfNativeHostLanguageTextAlternativeElement(current)) {
        var accumulatedText2F = computeMiscTextAlternative(current, {
          isEmbeddedInLabel: context.isEmbeddedInLabel,
          isReferenced: false
        });
        if (accumulatedText2F !== "") {
          consultedNodes.add(current);
          return accumulatedText2F;
        }
      }
      if (current.nodeType === current.TEXT_NODE) {
        consultedNodes.add(current);
        return current.textContent || "";
      }
      if (context.recursion) {
        consultedNodes.add(current);
        return computeMiscTextAlternative(current, {
          isEmbeddedInLabel: context.isEmbeddedInLabel,
          isReferenced: false
        });
      }
      var tooltipAttributeValue = computeTooltipAttributeValue(current);
      if (tooltipAttributeValue !== null) {
        consultedNodes.add(current);
        return tooltipAttributeValue;
      }
      consultedNodes.add(current);
      return "";
    }
    return asFlatString(computeTextAlternative2(root, {
      isEmbeddedInLabel: false,
      // by spec computeAccessibleDescription starts with the referenced elements as roots
      isReferenced: compute === "description",
      recursion: false
    }));
  }

  // node_modules/dom-accessibility-api/dist/accessible-name.mjs
  function prohibitsNaming(node) {
    return hasAnyConcreteRoles(node, ["caption", "code", "deletion", "emphasis", "generic", "insertion", "none", "paragraph", "presentation", "strong", "subscript", "superscript"]);
  }
  function computeAccessibleName(root) {
    var options = arguments.length > 1 && arguments[1] !== void 0 ? arguments[1] : {};
    if (prohibitsNaming(root)) {
      return "";
    }
    return computeTextAlternative(root, options);
  }

  // abe/page/screen.ts
  var SMALL_PAGE = 400;
  var MOST_TEXTS = 1500;
  var MOST_OTHER_NODES = 1500;
  var MOST_NAMES = 200;
  var SPARE_NODES = 100;
  var SPARE_ELEMENTS = 1e3;
  var LAST_CHILDREN = 24;
  var MOST_IN_A_MESSAGE = 30;
  var MOST_IN_A_LOADER = 12;
  var TALLEST_ROW = 240;
  var LARGEST_ICON = 48;
  var SMALL_PRINT = 0.87;
  var LEAST_ROWS = 3;
  function storedText() {
    try {
      return [localStorage, sessionStorage].flatMap(Object.values).map((value) => String(value).slice(-2e3)).join("\n").slice(0, 2e4);
    } catch {
      return "";
    }
  }
  function digest(text, start = 0) {
    let sum = start;
    for (let index = 0; index < text.length; index++) sum = Math.imul(sum ^ text.charCodeAt(index), 16777619) ^ sum >>> 15;
    return sum;
  }
  var bothEnds = (text) => text.length > 600 ? `${tidy(text, 300)} \u2026 ${tidy(text.slice(-200), 200)}` : tidy(text, 600);
  var joined = (list, item) => list.includes(item) ? list : `${list}${item},`;
  var holdsFewerThan = (element, count) => element.getElementsByTagName("*").length < count;
  var names = /* @__PURE__ */ new WeakMap();
  function nameOf(element) {
    const source = `${element.textContent.slice(0, 200)}${attribute(element, "aria-label")}${attribute(element, "title")}${attribute(element, "alt")}`;
    let known = names.get(element);
    if (known?.[0] !== source) names.set(element, known = [source, tidy(computeAccessibleName(element, { computedStyleSupportsPseudoElements: false }) || attribute(element, "placeholder"))]);
    return known[1];
  }
  function valueOf(element) {
    if (element.matches("[type=checkbox],[type=radio],[type=file]")) return null;
    if (element.matches("[type=password]")) return "";
    if (element instanceof HTMLSelectElement) return tidy([...element.selectedOptions].map((option) => option.label).join(", "));
    return bothEnds(element.value ?? element.textContent);
  }
  var iconOf = (icon) => digest(`${attribute(icon, "src")}${icon.localName === "svg" ? icon.innerHTML.slice(0, 400).replace(/(id|class|style)="[^"]*"/g, "") : attribute(icon, "class")}`);
  function inkOf(picture) {
    if (picture.localName === "svg") return Math.round(Math.log2(1 + picture.getElementsByTagName("*").length) / 2);
    if (!(picture instanceof HTMLCanvasElement) || !picture.width || !picture.height) return 0;
    const small = new OffscreenCanvas(16, 16).getContext("2d");
    try {
      small?.drawImage(picture, 0, 0, 16, 16);
      return Number(small?.getImageData(0, 0, 16, 16).data.some(Boolean));
    } catch {
      return 1;
    }
  }
  function selectorOf(loader) {
    const marks2 = ["role", "aria-busy"].filter((mark) => attribute(loader, mark)).map((mark) => `[${mark}=${quote(attribute(loader, mark))}]`);
    return [loader.localName, ...stableClasses(loader).slice(0, 3)].join(".") + marks2.join("");
  }
  function drawnBy(style) {
    const text = /^"(.+)"$/.exec(style.content)?.[1];
    return text && style.display !== "none" && style.visibility === "visible" && style.opacity !== "0" ? [text] : [];
  }
  function isOneOfAList(element) {
    const isLike2 = (other) => other?.localName === element.localName && other.className === element.className;
    let count = 1;
    for (const side of ["previousElementSibling", "nextElementSibling"]) {
      for (let other = element[side]; count < LEAST_ROWS && isLike2(other); other = other[side]) count++;
    }
    return count >= LEAST_ROWS && !element.querySelector("input:not([type=checkbox]),textarea,select");
  }
  var Reader = class {
    constructor(isEnough) {
      this.isEnough = isEnough;
      for (const animation of roots().flatMap((root) => root.getAnimations())) {
        if (animation.playState !== "running" || !isEndless(animation)) continue;
        animation.playbackRate = 0;
        this.moving.add(animation.effect.target);
      }
    }
    isEnough;
    nodes = [];
    kinds = /* @__PURE__ */ new Set();
    asksPassword = false;
    elementsLeft = MOST_ELEMENTS;
    texts = 0;
    namesLeft = MOST_NAMES;
    styles = /* @__PURE__ */ new Map();
    cover = blocker();
    moved = movedCard();
    usualSize = parseFloat(getComputedStyle(document.body ?? document.documentElement).fontSize);
    frames = new Map(childFrames().map(({ element, abe }) => [element, abe]));
    moving = /* @__PURE__ */ new Set();
    readChildren(element, inner, say) {
      const children = childrenOf(element), counts = /* @__PURE__ */ new Map();
      let sentence = "", sentences = 0;
      const endSentence = () => {
        const text = sentence && tidy(sentence, 200);
        if (text) say(text, sentences++);
        sentence = "";
      };
      for (let index = 0; index < children.length; index++) {
        if (this.elementsLeft <= 0) index = Math.max(index, children.length - LAST_CHILDREN);
        const child = children[index];
        if (isText(child)) sentence += child.data;
        if (!isElement(child)) continue;
        endSentence();
        this.read(child, inner, counts);
      }
      endSentence();
    }
    styleOf(element, computed, classes, outer) {
      const work = () => {
        const sides = classes && this.elementsLeft > MOST_ELEMENTS - 1500 ? ["::before", "::after"] : [];
        const drawn = sides.flatMap((side) => drawnBy(getComputedStyle(element, side)));
        const picture = computed.backgroundImage, hasBorder = computed.borderTopWidth !== "0px", named = meaningOf(classes);
        return {
          kind: `${element.localName}.${tidy(classes, 120)}`,
          error: named.error,
          success: named.success,
          loader: named.loader || !picture.includes("data:") && meaningOf(picture.split("/").at(-1) ?? "").loader,
          colour: colourOf(channelsOf(computed.color), false),
          tint: colourOf(channelsOf(computed.backgroundColor), true),
          isPainted: opacityOf(computed.backgroundColor) > 0 || picture !== "none" || hasBorder || drawn.length > 0,
          isSmall: parseFloat(computed.fontSize) < this.usualSize * SMALL_PRINT,
          waits: /wait|progress/.test(computed.cursor),
          drawnTexts: drawn.filter((text) => text.length >= 4)
          // Shorter ones are icons and signs.
        };
      };
      const isOnItsOwn = this.elementsLeft > MOST_ELEMENTS - SMALL_PAGE || outer.standsOut || element.hasAttribute("id");
      const key = `${outer.classes}${outer.marks}>${element.localName}.${classes} ${attribute(element, "style").replace(/(?<!color.*)\d/g, "")}`;
      return isOnItsOwn ? work() : remembered(this.styles, key, work);
    }
    contextOf(element, is, computed, style, box, outer, key) {
      const position = computed.position, isOutOfFlow = position === "fixed" || position === "absolute";
      const isInline = computed.display.startsWith("inline"), isSmallBox = box.height <= TALLEST_ROW;
      const fillsTheWindow = box.width >= innerWidth * 0.9 && box.height >= innerHeight * 0.8;
      const isRaised = position === "fixed" || isOutOfFlow && Number(computed.zIndex) > 0;
      const floats = isRaised && (!fillsTheWindow || opacityOf(computed.backgroundColor) % 255 > 0 || computed.pointerEvents === "none");
      let { within, marks: marks2, clip } = outer;
      if (is.menu || is.furniture && !outer.isSection) within = joined(within, "furniture");
      if (is.overlay || floats) within = joined(within, "floating");
      if (isSmallBox && (is.row || !isInline && !is.control && attribute(element, "class") && isOneOfAList(element))) within = joined(within, "row");
      if (element === this.moved) within = joined(within, "moved");
      if (is.control) within = joined(within, "control");
      if (is.link) within = joined(within, "link");
      if (is.option) within = joined(within, "option");
      if (is.literal || is.editable && element.isContentEditable) within = joined(within, "code");
      if (is.alert) marks2 = joined(marks2, "alert");
      if (style.error && holdsFewerThan(element, MOST_IN_A_MESSAGE)) marks2 = joined(marks2, "error");
      if (style.success && holdsFewerThan(element, MOST_IN_A_MESSAGE)) marks2 = joined(marks2, "success");
      if (isOutOfFlow) clip = viewport();
      if (computed.overflow !== "visible" && !isInline && !element.matches("html,body") && computed.display !== "contents") clip = overlap(clip, box);
      const isLate2 = this.elementsLeft < 0 || this.texts >= MOST_TEXTS;
      return {
        key,
        within,
        marks: marks2,
        clip,
        parent: outer.parent,
        block: isInline && !element.hasAttribute("id") ? outer.block : key,
        classes: attribute(element, "class"),
        tint: style.isPainted && (style.tint || !isSmallBox) ? isSmallBox ? style.tint : "" : outer.tint,
        isSection: outer.isSection || is.section,
        isLoading: outer.isLoading,
        isDrawing: outer.isDrawing || element.localName === "svg",
        standsOut: outer.standsOut || marks2 !== "" || isLate2 && (position === "fixed" || is.overlay || is.status)
      };
    }
    read(element, outer, counts) {
      if (this.elementsLeft-- <= -SPARE_ELEMENTS || this.isEnough(this.nodes)) return;
      const computed = getComputedStyle(element), tag = element.localName, id = attribute(element, "id");
      const sort = `${tag} ${id && isStable(id) && id || stableClasses(element)[0] || (computed.position === "fixed" ? "fixed" : "")}`;
      const key = digest(`${sort} ${countIn(counts, sort)}`, outer.key);
      if (computed.display === "none") return;
      const is = sortsOf(element, tag);
      if (is.unseen || computed.opacity === "0" && !element.getAnimations().length && !is.field) return;
      const box = element.getBoundingClientRect(), hasNoBox = computed.display === "contents";
      const isTiny = box.width <= 1 || box.height <= 1;
      if (isTiny && computed.overflow !== "visible" && !hasNoBox && element !== document.body) return;
      const style = this.styleOf(element, computed, attribute(element, "class"), outer);
      const inner = this.contextOf(element, is, computed, style, box, outer, key);
      if (this.elementsLeft < 0 && !inner.standsOut && !isTiny && computed.position !== "absolute") return;
      const isShown = hasNoBox || box.right + scrollX > 0 && element.checkVisibility({ visibilityProperty: true });
      const looks = `${inner.marks}${style.colour && `${style.colour},`}${inner.tint && `${inner.tint},`}${style.isSmall ? "small print," : ""}`;
      const add = (nodeKey, role, text, more = {}) => {
        const area = hasNoBox ? element.parentElement?.getBoundingClientRect() ?? box : box;
        const clip = computed.position === "fixed" || computed.position === "absolute" ? viewport() : outer.clip;
        this.nodes.push([
          nodeKey,
          role,
          text,
          more.value ?? null,
          inner.parent,
          inner.block,
          more.state ?? "",
          inner.within,
          looks + (more.looks ?? ""),
          Math.round(area.left),
          Math.round(area.top),
          Math.round(area.width),
          Math.round(area.height),
          sightOf(element, area, clip, this.cover),
          more.drawing ?? 0,
          more.selector ?? ""
        ]);
      };
      const say = (text, number) => {
        if (!isShown || is.folded || this.texts >= MOST_TEXTS + (inner.standsOut ? SPARE_NODES : 0)) return;
        this.texts++;
        add(digest(`text ${number}`, key), "text", text);
      };
      if (isShown && (!isTiny || this.moving.has(element))) {
        if (this.kinds.size < 2e3) this.kinds.add(style.kind + (is.disabled && element.matches(":disabled") ? ":disabled" : ""));
        const isMoving = this.moving.has(element) || tag === "svg" && Boolean(element.querySelector("[repeatCount=indefinite]"));
        const isNamed2 = style.loader && holdsFewerThan(element, MOST_IN_A_LOADER) || tag === "img" && meaningOf(attribute(element, "src").replace(/^data:.*|.*\//s, "")).loader;
        const isBusy = is.busy || tag === "progress" && Number(element.position) < 1 || style.waits;
        const isLoader = (isMoving || isNamed2 || isBusy) && !outer.isLoading;
        inner.isLoading ||= isLoader;
        const isLeaf = !element.firstChild && !element.shadowRoot;
        const isPicture2 = is.picture || isLeaf && style.isPainted && tag === "i";
        const isBox = is.overlay || is.alert || inner.within.includes("row") && (is.row || !outer.within.includes("row"));
        const isShape = isLoader || isLeaf && style.isPainted && !outer.isDrawing;
        const hasRoom = this.nodes.length - this.texts < MOST_OTHER_NODES + (inner.standsOut || isLoader ? SPARE_NODES : 0);
        if ((is.control || isPicture2 || isBox || isShape) && hasRoom) {
          const role = is.control ? getRole(element) ?? (is.field ? "textbox" : "button") : isPicture2 ? "img" : isBox ? getRole(element) ?? "group" : "shape";
          const isWorthAName = (is.control || isPicture2 || isLoader) && !(is.link && element.textContent.trim()) && this.namesLeft-- > 0;
          add(key, role, isWorthAName ? nameOf(element) : "", {
            value: is.field ? valueOf(element) : null,
            state: ["disabled", "checked", "selected", "invalid"].filter((state) => is[state]).join() + (isLoader && isBusy ? ",busy" : ""),
            looks: isLoader ? `${isMoving ? "moving," : ""}${isNamed2 ? "loader," : ""}` : "",
            drawing: isPicture2 ? (Math.max(box.width, box.height) <= LARGEST_ICON ? iconOf : inkOf)(element) : 0,
            selector: isLoader ? selectorOf(element) : ""
          });
          inner.parent = key;
        }
        this.asksPassword ||= is.field && element.matches("input[type=password]");
        if (is.control && element.matches("input[type=submit],input[type=button]")) say(tidy(element.value), 0);
        style.drawnTexts.forEach((text, number) => {
          say(tidy(text, 200), -1 - number);
        });
        this.readFrame(element, inner, box);
      }
      if (!is.field || !isShown) this.readChildren(element, inner, tag === "textarea" ? () => void 0 : say);
    }
    readFrame(element, context, box) {
      const screen = this.frames.get(element)?.readScreen();
      if (!screen) return;
      const sight = sightOf(element, box, context.clip, this.cover), own = (key) => digest(String(key), context.key);
      for (const node of screen.nodes) {
        [node[0], node[4], node[5]] = [own(node[0]), node[4] ? own(node[4]) : context.key, own(node[5])];
        [node[9], node[10]] = [node[9] + Math.round(box.left), node[10] + Math.round(box.top)];
        node[13] = sight === "seen" ? node[13] : sight;
        this.nodes.push(node);
      }
      this.asksPassword ||= screen.asks_password;
    }
  };
  function readScreen(isEnough = () => false) {
    const about = { url: location.href, painted, stored: storedText() };
    if (!document.documentElement) return { nodes: [], kinds: [], asks_password: false, ...about };
    const reader = new Reader(isEnough);
    const top2 = {
      key: 1,
      parent: 0,
      block: 0,
      classes: "",
      within: "",
      marks: "",
      tint: "",
      clip: viewport(),
      isSection: false,
      isLoading: false,
      isDrawing: false,
      standsOut: false
    };
    reader.readChildren(document.documentElement, top2, () => void 0);
    return { nodes: reader.nodes, kinds: [...reader.kinds], asks_password: reader.asksPassword, ...about };
  }
  var showsContent = (nodes) => nodes.some(([, role, , , , , , , , , , width, height]) => role !== "shape" && (role !== "img" || width * height > 1e4));
  var showsNothing = () => !showsContent(readScreen(showsContent).nodes);

  // abe/page/controls.ts
  var MOST_OF_A_KIND = 3;
  var MOST_NAMED_OF_A_KIND = 30;
  var MOST_CONTROLS = 400;
  function isBehind(cover, element) {
    if (!cover || contains(cover, element) || pointOn(element)) return false;
    const dialog = closest(element, DIALOGS);
    return !(dialog && pointOn(dialog));
  }
  function signatureOf(element) {
    const place = closest(parentOf(element), (node) => stableClasses(node).length || node.matches("ul,ol,table,form,nav"));
    const describe = (node) => node ? [node.localName, ...stableClasses(node).slice(0, 3)].join(".") : "";
    return `${describe(place)}>${describe(element)}`;
  }
  function anyPlaceFor(grip) {
    const board = new Board();
    candidates(board);
    return board.placesFor(cardOf(grip)).at(0);
  }
  function dragsOn(board, cover, policy) {
    return board.moves((grip) => !isBehind(cover, grip)).map(({ grip, place, reorders }) => {
      const control = describeDrag(grip, place, policy), to = selectorOfPlace(place, cardOf(grip));
      return { ...control, selector: selectorOfGrip(grip), signature: signatureOf(grip), to, reorders };
    });
  }
  function isParked(element) {
    const { right, bottom } = element.getBoundingClientRect();
    return right + scrollX < -500 || bottom + scrollY < -500 || getComputedStyle(element).pointerEvents === "none" && !element.checkVisibility({ opacityProperty: true });
  }
  function listControls(policy) {
    const cover = blocker(), cache = /* @__PURE__ */ new Map(), counts = /* @__PURE__ */ new Map();
    const groups = [], found = [];
    const count = (key) => countIn(counts, key);
    const boxes = boxesOfOwnWords(policy.own_words), board = new Board();
    for (const [element, kind] of candidates(board)) {
      if (found.length >= MOST_CONTROLS) break;
      if (!isVisible(element) && element.type !== "file") continue;
      const host = kind !== "field" && isParked(element) ? closest(element, (node) => node.matches(ROWS) && !isParked(node)) : void 0;
      if (host === null) continue;
      const address = kind === "click" && !isOption(element) ? addressOf(element) : "", href = resolved(address);
      if (href && count(href) > 1) continue;
      const signature = signatureOf(element);
      if (href && count(`${signature} ${href.replace(/\d+/g, "").replace(/=[^&]*/g, "")}`) > MOST_OF_A_KIND * 2) continue;
      const isInOwn = !href && kind !== "scroll" && (kind !== "field" || element.type === "checkbox") && boxes.size > 0 && closest(parentOf(element), (node) => boxes.has(node)) !== null;
      if (count(`${kind} ${signature} ${isInOwn}`) > MOST_NAMED_OF_A_KIND * (href ? 2 : 1) || isBehind(cover, element)) continue;
      const label = kind === "scroll" ? "" : labelOf(element);
      const named = `${label.replace(/\d+/g, "")} ${kind === "field" ? element.name ?? "" : ""}`;
      if (!href && count(`${kind} ${signature} ${named} ${isInOwn}`) > MOST_OF_A_KIND * (kind === "field" ? 2 : 1)) continue;
      const direct = href && address.length < 300 && !/[0-9a-f]{16}/.test(address);
      const inOwn = isInOwn && !closest(element, `form,${DIALOGS}`) && selectorInOwnRecord(element, boxes);
      const selector = inOwn || (direct ? linkSelector(element, address) : selectorFor(element, cache, kind !== "scroll"));
      const control = { ...describeControl(element, kind, policy, cache), signature, selector };
      if (host) control.host = selectorFor(host, cache);
      if (kind === "field") {
        const group = groupOf(element, cache);
        if (group && !groups.includes(group)) groups.push(group);
        control.group = group ? groups.indexOf(group) : -1;
      }
      found.push([element, control]);
    }
    for (const [element, control] of found) {
      if (control.kind !== "click" || !element.matches(BUTTONS)) continue;
      const form = element.form ?? closest(element, "form");
      control.group = form ? groups.indexOf(form) : groups.findIndex((group) => isServedBy(group, element, cover, cache));
    }
    const controls = [...found.map(([, control]) => control), ...dragsOn(board, cover, policy)];
    childFrames().forEach(({ element, abe }, index) => {
      if (isBehind(cover, element)) return;
      const frame = selectorFor(element, cache);
      for (const control of abe.listControls(policy)) {
        const group = control.group !== void 0 && control.group >= 0 ? control.group + 1e3 * (index + 1) : -1;
        controls.push({ ...control, group, frame: control.frame ? `${frame} >>> ${control.frame}` : frame });
      }
    });
    return controls;
  }
  function coverOf() {
    const cover = blocker();
    if (!cover || !queryAll(`${BUTTONS},${FIELDS}`).slice(0, 200).some((each) => isVisible(each) && !contains(cover, each))) return "";
    const name = tidy(attribute(cover, "title") || attribute(cover, "aria-label") || cover.textContent).slice(0, 60);
    return `${cover.matches("iframe") || cover.querySelector("iframe") ? "a frame" : "a banner"}${name && ` (\u201C${name}\u201D)`}`;
  }
  function survey(policy) {
    if (!document.documentElement) return null;
    const keys = [window, document, document.body].some((target) => target && handles(target, "keydown", "keyup"));
    const controls = listControls(policy);
    return {
      url: location.href,
      title: tidy(document.title),
      controls,
      listens_to_keys: keys,
      complaints: complaints(),
      cover: coverOf(),
      is_blank: !controls.length && showsNothing(),
      is_cut: wasWalkCut() || controls.length >= MOST_CONTROLS
    };
  }

  // abe/page/acting.ts
  var TYPED_BY_KEYS = /^(text|search|email|url|tel|password|number|textarea)$/;
  var aim = null;
  function installActing() {
    for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "dblclick"]) {
      native.listen.call(window, type, (event) => {
        if (!aim || !event.isTrusted) return;
        const { element } = aim;
        const lands = event.composedPath().some((node) => node === element || "control" in node && node.control === element);
        if (type === "pointerdown" && lands && !aim.swallowing) {
          aim = null;
          return;
        }
        aim.swallowing = true;
        event.preventDefault();
        event.stopImmediatePropagation();
      }, true);
    }
  }
  var isOffAim = () => aim !== null;
  function missedAim() {
    const missed = aim !== null;
    aim = null;
    return missed;
  }
  function announce(element) {
    element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
    element.dispatchEvent(new Event("change", { bubbles: true }));
  }
  function reach(element) {
    const point = pointOn(element);
    if (point) return point;
    element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    return pointOn(element);
  }
  function prepareFill(element, value, appends) {
    if (element.readOnly) return { outcome: "disabled" };
    element.focus?.();
    if (appends) return { outcome: "done", type: true, overwrites: true };
    if (element.isContentEditable) {
      getSelection()?.selectAllChildren(element);
    } else if (!element.matches("input:not([type=file]),textarea")) {
      return { outcome: "missing" };
    } else if (TYPED_BY_KEYS.test(element.type ?? "")) {
      element.select?.();
    } else {
      Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value")?.set?.call(element, value);
      announce(element);
      return { outcome: "done" };
    }
    const overwrites = Boolean(element.isContentEditable ? element.textContent?.trim() : element.value);
    return { outcome: "done", type: true, overwrites, besideValues: isBesideValues(element), password: element.type === "password" };
  }
  function isBesideValues(field) {
    const form = field.form ?? closest(field, "dialog,[role=dialog],main") ?? field.ownerDocument.body;
    return [...form.querySelectorAll("input,textarea")].some(
      (each) => each !== field && each.value && /^(text|email|url|tel|textarea)$/.test(each.type) && isVisible(each)
    );
  }
  function prepareSelect(element, value) {
    const options = [...element.options ?? []];
    const option = options.find((each) => each.value === value) ?? options.find((each) => tidy(each.label) === value);
    if (!option) return { outcome: "missing" };
    element.selectedIndex = option.index;
    announce(element);
    return { outcome: "done" };
  }
  function boxOf(element) {
    const { left, top: top2, width, height } = element.getBoundingClientRect();
    return [left, top2, width, height].map(Math.round);
  }
  var lastClicked = null;
  var clickedBefore = (step) => step.overlaps && lastClicked?.selector === step.selector && isVisible(lastClicked.element) ? lastClicked.element : null;
  var namedPlace = null;
  function prepareDrag(grip, step) {
    const place = step.to ? namedPlace : anyPlaceFor(grip);
    if (!place?.isConnected) return { outcome: "missing" };
    const question = step.policy && questionAbout(describeDrag(grip, place, step.policy), step);
    if (question) return question;
    if (isThereAlready(grip, place)) return { outcome: "done", needless: true };
    if (isDisabled(grip)) return { outcome: "disabled" };
    const point = reach(grip) && pointToGrab(grip);
    if (!point) return { outcome: "missing" };
    aim = step.checks_aim ? { element: grip } : null;
    return { outcome: "done", point: { ...point }, way: beginDrag(grip, point, place) };
  }
  function questionAbout(control, step) {
    const words = native.stringify([control.name, control.href, control.question]);
    return words === step.approved ? null : { outcome: "ask", control, words };
  }
  function prepareOn(element, step) {
    const names2 = step.names ? { name: tidy(labelOf(element), 60), byRole: selectorByRole(element) } : {};
    return { ...prepareAction(element, step), ...names2 };
  }
  function prepareAction(element, step) {
    const action = step.action_type;
    if (action === "click") lastClicked = { selector: step.selector, element };
    if (action === "wait") {
      if (step.shows) reach(element);
      if (step.is_place) namedPlace = element;
      return { outcome: "done", box: boxOf(element) };
    }
    if (action === "drag") return prepareDrag(element, step);
    const question = step.policy && action !== "scroll" && questionAbout(describeTarget(element, step.policy), step);
    if (question) return question;
    if (action === "scroll") {
      element.scrollTo({ top: element.scrollHeight, behavior: "instant" });
      if (element.matches("html,body")) scrollTo({ top: document.documentElement.scrollHeight, behavior: "instant" });
      expectObservers();
      return { outcome: "done" };
    }
    if (isDisabled(element) && action !== "hover") return { outcome: "disabled" };
    if (action === "upload" && step.file) {
      const transfer = new DataTransfer();
      const bytes = Uint8Array.from(atob(step.file.content), (letter) => letter.charCodeAt(0));
      transfer.items.add(new File([bytes], step.value ?? "", { type: step.file.type }));
      element.files = transfer.files;
      announce(element);
      return { outcome: "done" };
    }
    if (action === "fill" || action === "select" || action === "press") {
      if (!reach(element) && isBehind(blocker(), element)) return { outcome: "missing" };
      if (action === "fill") return prepareFill(element, step.value ?? "", step.appends);
      if (action === "select") return prepareSelect(element, step.value);
      element.focus?.();
      return { outcome: "done" };
    }
    const checked = element.checked ?? element.control?.checked ?? attribute(element, "aria-checked") === "true";
    if (action === "check" && checked || action === "uncheck" && !checked) return { outcome: "done", needless: true };
    const opener = element.form ?? closest(element, "a");
    if (opener && attribute(opener, "target") === "_blank") opener.removeAttribute("target");
    const point = reach(element) ?? (element.labels?.[0] && reach(element.labels[0]));
    aim = point && step.checks_aim ? { element } : null;
    const link = closest(element, "a[href],area[href]");
    const leaves = action === "click" && window === top && link?.origin === location.origin && link.pathname !== location.pathname;
    const rest = leaves ? { x: innerWidth - 1, y: innerHeight - 1 } : null;
    if (point) return { outcome: "done", point, rest, link: Boolean(link) };
    return { outcome: getComputedStyle(element).pointerEvents === "none" ? "disabled" : "missing" };
  }
  function prepare(step, frames = step.frame ? step.frame.split(" >>> ") : []) {
    if (window === top && !step.overlaps && step.action_type !== "wait") beginStep();
    let element;
    try {
      element = clickedBefore(step) ?? find(frames[0] ?? step.selector, step.action_type === "upload", frames.length ? void 0 : step.label);
    } catch (error) {
      if (error?.name !== "SyntaxError") throw error;
      return { outcome: "foreign" };
    }
    const mayPierce = () => /^[^"]*\w[ >]+[\w.#[]/.test(step.selector.replace(/ >> .*/, "")) && roots().length > 1;
    if (!element) return { outcome: mayPierce() || step.selector.startsWith("role=") ? "foreign" : "missing" };
    if (!frames.length) return prepareOn(element, step);
    reach(element);
    const inner = childFrames().find((child) => child.element === element);
    if (!inner) return { outcome: "foreign" };
    const result = inner.abe.prepare(step, frames.slice(1));
    if (result.point) {
      const box = element.getBoundingClientRect(), style = getComputedStyle(element);
      result.point.x += box.left + element.clientLeft + parseFloat(style.paddingLeft);
      result.point.y += box.top + element.clientTop + parseFloat(style.paddingTop);
    }
    return result;
  }

  // abe/page/looking.ts
  var ANIMATION_STAGES = 4;
  var lastLook = null;
  var looksTaken = 0;
  var forgetLook = () => {
    lastLook = null;
    changes.disconnect();
  };
  var changes = new MutationObserver(forgetLook);
  function installLooking() {
    for (const type of ["pointermove", "pointerdown", "keydown", "input", "focusin", "focusout", "scroll", "load", "error", "toggle", "transitionend", "animationend"]) {
      for (const target of [window, document]) native.listen.call(target, type, forgetLook, { capture: true, passive: true });
    }
  }
  function screenIfChanged(known) {
    if (isDragging()) return null;
    const stage = (each) => isEndless(each) ? "endless" : Math.floor((each.effect?.getComputedTiming().progress ?? 0) * ANIMATION_STAGES);
    const moving = document.getAnimations().filter((each) => each.playState === "running").slice(0, 200).map(stage);
    const fields = queryAll("input,textarea,select").slice(0, 200).map((each) => `${each.value?.slice(-200)}${each.checked}`);
    const state = `${location.href} ${painted} ${document.styleSheets.length} ${moving.join()} ${fields.join()} ${storedText()}`;
    if (state === lastLook?.state && known === lastLook.name && !childFrames().length) return { name: known };
    for (const root of roots()) changes.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
    const name = `${performance.timeOrigin} ${++looksTaken}`;
    lastLook = { state, name };
    return { ...readScreen(), name };
  }
  var hasYetToStart = () => Boolean(document.querySelector("script[src]")) && document.getElementsByTagName("*").length <= SMALL_PAGE && showsNothing();

  // abe/page/vitals.ts
  var vitals = { lcp_ms: null, cls: 0 };
  function installVitals() {
    for (const [type, note] of Object.entries({
      "largest-contentful-paint": (entry) => {
        vitals.lcp_ms = Math.round(entry.startTime);
      },
      "layout-shift": (entry) => {
        if (!entry.hadRecentInput) vitals.cls += entry.value ?? 0;
      }
    })) new PerformanceObserver((list) => list.getEntries().forEach(note)).observe({ type, buffered: true });
  }

  // abe/page/snapshot.ts
  var MOST_HTML = 4e6;
  var MOST_CSS = 15e5;
  var MOST_PICTURE_PIXELS = 5e5;
  var COMPUTED_STYLES = `display position top right bottom left z-index float box-sizing width height min-width min-height
  max-width max-height margin-top margin-right margin-bottom margin-left padding-top padding-right padding-bottom padding-left
  border-top border-right border-bottom border-left border-radius flex flex-flow align-items align-self justify-content gap
  grid-template-columns grid-area overflow visibility opacity transform color background-color box-shadow font-family font-size
  font-style font-weight line-height text-align text-decoration-line text-transform white-space vertical-align list-style-type
  border-collapse`.split(/\s+/);
  var CSS_ESCAPE = String.raw`\\(?:[\da-f]{1,6}\s?|[^])`;
  var CSS_STRING = String.raw`"(?:[^"\\]|\\[^])*"|'(?:[^'\\]|\\[^])*'`;
  var CSS_TOKEN = new RegExp(String.raw`/\*[^]*?\*/|url\(\s*(${CSS_STRING}|(?:[^)\\]|\\[^])*)\s*\)|(${CSS_STRING})` + String.raw`|([.#]?)((?:[\w\u0080-\uffff-]|${CSS_ESCAPE})+)|</`, "gi");
  var unescapeCss = (text) => text.replace(new RegExp(CSS_ESCAPE, "gi"), (escape) => /^.[\da-f]/i.test(escape) ? String.fromCodePoint(Math.min(parseInt(escape.slice(1), 16), 1114111)) : escape[1]);
  function plainCss(css) {
    const quoted = (text) => /["\\\0-\x1f]|<\//.test(text) ? '""' : `"${text}"`;
    return css.replace(CSS_TOKEN, (token, address, string, mark, name) => {
      if (string) return quoted(unescapeCss(string.slice(1, -1)));
      if (address !== void 0) return isWordlessData(address.replace(/^["']|["']$/g, "")) ? token : 'url("data:,")';
      if (!name) return " ";
      if (!name.includes("\\")) return token;
      const plain = unescapeCss(name);
      if (mark) return mark === "." ? `[class~=${quoted(plain)}]` : `:is(#_,[id=${quoted(plain)}])`;
      return /^[\w-]+$/.test(plain) ? plain : "_";
    });
  }
  function isWordlessData(address) {
    if (/^data:(image\/(png|gif|jpeg|webp|avif)|font\/\w+);base64,[\w+/=]*$/i.test(address)) return true;
    return /^data:image\/svg\+xml[^,]*(?<!base64),/i.test(address) && !/\\(?!")|<\/style/i.test(address) && !/>[^<]*\w/.test(unescape(address));
  }
  function styleReader(classes) {
    const isUnused = (selector) => selector && !/[([\\]/.test(selector) && selector.split(",").every((part) => part.match(/(?<=\.)[^\s.#:>+~*&]+/g)?.some((name) => !classes.has(name)));
    const within = (media, css) => media.length ? `@media ${plainCss(media.mediaText)} {
${css}}
` : css;
    const ruleText = (rule) => {
      if (rule instanceof CSSImportRule) {
        const css2 = read(rule.styleSheet);
        return rule.layerName === null ? css2 : `@layer ${plainCss(rule.layerName)} {
${css2}}
`;
      }
      if (reader.room <= 0 || isUnused(rule.selectorText)) return "";
      if (rule instanceof CSSMediaRule) return within(rule.media, [...rule.cssRules].map(ruleText).join(""));
      const css = rule.cssText;
      if (css.length > reader.room) return "";
      reader.room -= css.length;
      return `${plainCss(css)}
`;
    };
    const read = (sheet) => {
      try {
        return !sheet || sheet.disabled ? "" : within(sheet.media, [...sheet.cssRules].map(ruleText).join(""));
      } catch {
        reader.missedSheet = true;
        return "";
      }
    };
    const reader = { missedSheet: false, room: MOST_CSS, read };
    return reader;
  }
  function computedStyles(twins) {
    const numbers = /* @__PURE__ */ new Map();
    for (const [element, twin] of twins) {
      if (element.getRootNode() !== document || element.closest("head, svg *")) continue;
      const styles = element.computedStyleMap();
      const shown = element.parentElement?.getClientRects().length !== 0 || element.getClientRects().length;
      const isPlainControl = element.matches("input, button") && /inset|outset/.test(String(styles.get("border-top-style")));
      const names2 = COMPUTED_STYLES.filter((name) => !isPlainControl || !/^(border|background)/.test(name));
      const css = (shown ? names2 : ["display"]).map((name) => `${name}:${String(styles.get(name))}`).join(";");
      if (!numbers.has(css)) numbers.set(css, numbers.size);
      twin.setAttribute("data-abe-style", String(numbers.get(css)));
    }
    return [...numbers].map(([css, number]) => `:not(#_)[data-abe-style="${number}"] {${plainCss(css)}}
`).join("");
  }
  var isPicture = (element) => element.localName === "img";
  function inlinePictures(twins) {
    let room = MOST_PICTURE_PIXELS;
    for (const [picture, twin] of twins) {
      if (!isPicture(picture) || !isPicture(twin) || !picture.naturalWidth) continue;
      const { width, height, top: top2, bottom } = picture.getBoundingClientRect();
      Object.assign(twin.style, { width: `${picture.width}px`, height: `${picture.height}px` });
      if (!width || !height || bottom < 0 || top2 > innerHeight || room < 1e3) continue;
      const { naturalWidth, naturalHeight } = picture;
      const scale = Math.sqrt(Math.min(width * height, room / 2) / (naturalWidth * naturalHeight));
      const canvas2 = Object.assign(document.createElement("canvas"), { width: Math.ceil(naturalWidth * scale), height: Math.ceil(naturalHeight * scale) });
      room -= canvas2.width * canvas2.height;
      try {
        canvas2.getContext("2d")?.drawImage(picture, 0, 0, canvas2.width, canvas2.height);
        twin.src = canvas2.toDataURL("image/webp", 0.6);
        twin.removeAttribute("srcset");
      } catch {
      }
    }
  }
  function snapshot() {
    if (!document.documentElement) return { html: "", ...vitals };
    const inert = document.implementation.createHTMLDocument("");
    const twins = /* @__PURE__ */ new Map(), styles = /* @__PURE__ */ new Map(), classes = /* @__PURE__ */ new Set();
    const styleFor = (sheets) => {
      const style = inert.createElement("style");
      styles.set(style, sheets);
      return style;
    };
    let left = 3e4;
    const copy = (node) => {
      if (left-- <= 0 || node.nodeType === 8) return "";
      if (!isElement(node)) return inert.createTextNode(node.textContent ?? "");
      if (node.matches("style,link")) return node.sheet ? styleFor([node.sheet]) : "";
      if (node.matches("script,noscript,base,meta[http-equiv],picture>source")) return "";
      return copyElement(node);
    };
    const copyElement = (node) => {
      const twin = inert.importNode(node, false);
      twins.set(node, twin);
      for (const name of node.classList) classes.add(name);
      for (const { name, value } of [...twin.attributes]) {
        if (/^on|^srcdoc$|^nonce$/i.test(name) || /^\s*javascript:/i.test(value)) twin.removeAttribute(name);
        else if (name === "style") twin.setAttribute(name, plainCss(value));
      }
      if (node.localName === "input") twin.setAttribute("value", /password|hidden/.test(node.type ?? "") ? "" : node.value ?? "");
      if (node.localName === "input") twin.toggleAttribute("checked", node.checked);
      if (node.localName === "option") twin.toggleAttribute("selected", node.selected);
      if (node.matches("meta[name*=csrf i],meta[name*=token i]")) twin.setAttribute("content", "");
      if (node.shadowRoot) {
        const template = inert.createElement("template");
        template.setAttribute("shadowrootmode", "open");
        template.content.append(...[...node.shadowRoot.childNodes].map(copy), styleFor(node.shadowRoot.adoptedStyleSheets));
        twin.append(template);
      }
      if (node.localName === "textarea") twin.textContent = node.value ?? "";
      else for (const child of node.childNodes) twin.append(copy(child));
      return twin;
    };
    const root = copyElement(document.documentElement), last = styleFor(document.adoptedStyleSheets);
    (root.querySelector("head") ?? root).append(last);
    const reader = styleReader(classes);
    for (const [style, sheets] of styles) style.textContent = [...sheets].map(reader.read).join("");
    if (reader.missedSheet) last.append(computedStyles([...twins].slice(0, 2e3)));
    for (const style of styles.keys()) if (!style.textContent) style.remove();
    inlinePictures(twins);
    const html = root.outerHTML;
    return { html: html.length > MOST_HTML ? html.slice(0, html.lastIndexOf("<", MOST_HTML)) : html, ...vitals };
  }
  var hiddenSecrets = [];
  function hideSecrets(secrets) {
    const holds = (text) => secrets.some((secret) => text.includes(secret));
    walk((element) => {
      const texts = [element.value, ...[...element.childNodes].filter(isText).map((node) => node.data)];
      if (!texts.some((text) => typeof text === "string" && holds(text))) return;
      hiddenSecrets.push(element);
      element.style?.setProperty("-webkit-text-security", "disc");
    });
    for (const child of childFrames()) child.abe.hideSecrets(secrets);
    return true;
  }
  function showSecrets() {
    for (const element of hiddenSecrets.splice(0)) element.style?.removeProperty("-webkit-text-security");
    for (const child of childFrames()) child.abe.showSecrets();
  }

  // abe/page/index.ts
  var offered = {
    beginStep,
    silence,
    forgetAddress,
    nextWork,
    nextChange,
    moveClock,
    skip,
    settle,
    prepare,
    prepareOn,
    missedAim,
    listControls,
    survey,
    readScreen,
    screenIfChanged,
    hasYetToStart,
    cutNext,
    snapshot,
    closeSockets,
    serviceWorkerReady,
    hideSecrets,
    showSecrets,
    answerSocket,
    keepSocketsDown,
    nextDeferred,
    excludeSockets,
    workerScript,
    isOffAim,
    holdDrag,
    aimDrag,
    endDrag,
    stringify: native.stringify,
    nextFrames: () => nextFrame().then(nextFrame),
    nextChangeAtRest: (which) => catchUp().then(() => nextChange(which)),
    send: (method, url, headers, body) => fetch(url, {
      method,
      headers,
      body: body || null,
      redirect: "manual",
      credentials: new Headers(headers).has("authorization") ? "same-origin" : "include"
    }).then(() => true, () => false),
    sessionItems: () => ({ ...sessionStorage }),
    storedItems: () => ({ ...localStorage, ...sessionStorage })
  };
  if (!window.__abe) {
    installClock();
    installWatch();
    installSockets(causeNow);
    installElements();
    installActing();
    installVitals();
    installLooking();
    Object.defineProperty(window, "__abe", { value: offered });
  }
})();

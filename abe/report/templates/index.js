/* global setUpGrid */
const grid = document.querySelector('.grid');
if (grid) setUpGrid(grid)();

// Opening a finding moves the grid, so the browser's own memory of the place would be wrong.
grid?.addEventListener('click', ({ target }) => {
  const cell = target.closest('td > a');
  if (!cell) return;
  const { scrollLeft, scrollTop } = grid.querySelector('.grid-scroll');
  history.replaceState({ cell: cell.id, top: cell.getBoundingClientRect().top, scrollLeft, scrollTop }, '');
  history.scrollRestoration = 'manual';
});

// Back from one of a finding's files loads the page anew, with all that was open closed.
document.addEventListener('click', ({ target }) => {
  const link = target.closest('.files a');
  if (!link) return;
  const open = [...document.querySelectorAll('details')].map(each => each.open);
  history.replaceState({ file: link.getAttribute('href'), top: link.getBoundingClientRect().top, open }, '');
  history.scrollRestoration = 'manual';
});

function returnToFile({ file, top, open }) {
  document.querySelectorAll('details').forEach((each, index) => { each.open = Boolean(open[index]); });
  const link = [...document.querySelectorAll('.files a')].find(each => each.getAttribute('href') === file);
  link?.focus({ preventScroll: true });
  // After the browser's own jump to what the address names.
  requestAnimationFrame(() => link && scrollBy(0, link.getBoundingClientRect().top - top));
}

function showCase(part) {
  const evidence = document.getElementById(part.dataset.evidence);
  if (evidence && !part.querySelector('.evidence')) part.querySelector('.of-the-cell').append(evidence.content.cloneNode(true));
}

function returnToCell({ cell: id, top, scrollLeft, scrollTop }) {
  const cell = document.getElementById(id);
  if (!cell) return;
  grid.querySelector('.grid-scroll').scrollTo(scrollLeft, scrollTop);
  cell.focus({ preventScroll: true });
  scrollBy(0, cell.getBoundingClientRect().top - top);
}

function showLinkedPart() {
  const wanted = location.hash.slice(1), id = wanted.split('-')[0], missing = document.getElementById('missing');
  const target = document.getElementById(wanted) ?? document.getElementById(id)
    ?? [...document.querySelectorAll('.finding')].find(each => id && each.dataset.aliases.split(' ').includes(id));
  const finding = target?.closest('.finding');
  missing.hidden = !wanted || Boolean(target);
  missing.querySelector('code').textContent = id;
  for (const each of document.querySelectorAll('.case')) each.hidden = each !== target;
  if (finding) finding.open = true;
  if (target?.matches('.case')) showCase(target);
  if (history.state?.file) return returnToFile(history.state);
  if (history.state?.cell) return returnToCell(history.state);
  if (!missing.hidden) return missing.focus();
  if (target?.matches('td > *')) target.focus();
  if (!finding) return;
  (target.matches('.case') ? target : finding.querySelector('summary')).focus({ preventScroll: true });
  // After the browser's own jump, which would leave the finding's title out of view.
  requestAnimationFrame(() => finding.scrollIntoView());
}
addEventListener('hashchange', showLinkedPart);
addEventListener('pageshow', showLinkedPart);

const viewer = document.getElementById('viewer');
function enlarge(link) {
  const links = [...link.closest('.strip').querySelectorAll('.view')];
  const choices = links.map(each => {
    const button = Object.assign(document.createElement('button'), { textContent: each.dataset.caption, onclick: () => enlarge(each) });
    button.setAttribute('aria-pressed', each === link);
    return button;
  });
  const whole = link.firstElementChild.cloneNode(true);
  whole.style = `--width: ${whole.querySelector('img').getAttribute('width')}px`;
  viewer.querySelector('.choices').replaceChildren(...choices);
  viewer.querySelector('.large').replaceChildren(whole);
  viewer.onkeydown = ({ key }) => choices[links.indexOf(link) + { ArrowLeft: -1, ArrowRight: 1 }[key]]?.click();
  if (!viewer.open) viewer.showModal();
  choices[links.indexOf(link)].focus();
  (whole.querySelector('.difference') ?? whole.querySelector('.control'))?.scrollIntoView({ block: 'center', inline: 'start' });
}
document.addEventListener('click', event => {
  const link = event.target.closest('.view');
  if (event.target === viewer || event.target.matches('.close')) viewer.close();
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  enlarge(link);
});

// An address on one's own disk is of no use to anybody else.
for (const share of location.protocol === 'file:' ? document.querySelectorAll('.share') : []) {
  for (const button of share.querySelectorAll('button')) button.hidden = !button.hidden;
}

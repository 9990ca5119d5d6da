// The grid is one stop for Tab. Arrow keys move within it, and the chosen cell is put into words below it.
/* exported setUpGrid */
function setUpGrid(grid) {
  const CELL = 'td > *';
  const note = grid.querySelector('.grid-note'), filters = grid.querySelector('.filters');
  const [search, outcome] = filters.children;
  const hint = note.textContent;
  const rows = () => [...grid.querySelectorAll('tbody tr:not(.group, [hidden])')];
  let chosen = null;

  function choose(cell) {
    for (const each of grid.querySelectorAll('.chosen, td > [tabindex="0"]')) Object.assign(each, { className: '', tabIndex: -1 });
    chosen = cell;
    const stop = cell ?? grid.querySelector(`tr:not([hidden]) > ${CELL}`);
    if (stop) stop.tabIndex = 0;
    if (!cell) return note.replaceChildren(rows().length ? hint : 'No endpoint matches.');
    cell.className = 'chosen';
    const fault = grid.querySelector('thead tr').cells[cell.parentNode.cellIndex];
    const made = (tag, textContent, more) => Object.assign(document.createElement(tag), { textContent }, more);
    const words = made('p', '', { className: 'words' });
    words.append(made('b', `${cell.closest('tr').cells[0].textContent} · ${fault.textContent} `), made('span', `${fault.title}\n`, { className: 'soft' }), cell.getAttribute('aria-label'));
    // The form has no evidence of its own, and keeps its fields only while it stays open.
    if (cell.dataset.evidence) words.append(' ', made('a', 'See its evidence', { href: cell.dataset.evidence, target: '_blank' }));
    note.replaceChildren(words, document.getElementById(`evidence-${cell.id}`)?.content.cloneNode(true) ?? '');
  }

  function filter() {
    const wanted = search.value.trim().toLowerCase();
    for (const group of grid.querySelectorAll('tbody')) {
      const members = [...group.rows].slice(1);
      for (const row of members) {
        row.hidden = !row.cells[0].textContent.toLowerCase().includes(wanted) || !row.querySelector(outcome.value);
      }
      group.hidden = members.every(row => row.hidden);
    }
    choose(chosen?.closest('tr').hidden ? null : chosen);
  }

  function neighbour(cell, key) {
    const across = [...cell.closest('tr').querySelectorAll(CELL)];
    const down = rows().map(row => row.cells[cell.parentNode.cellIndex].firstElementChild).filter(Boolean);
    const moves = {
      ArrowLeft: [across, -1], ArrowRight: [across, 1], Home: [across, -Infinity], End: [across, Infinity],
      ArrowUp: [down, -1], ArrowDown: [down, 1], PageUp: [down, -10], PageDown: [down, 10],
    };
    if (!moves[key]) return null;
    const [line, by] = moves[key];
    if (Math.abs(by) === 1 && line === down) {
      // Row by row, so that a row with no cell in this column can be reached too.
      const filled = rows().filter(row => row.querySelector(CELL));
      const distance = each => Math.abs(each.parentNode.cellIndex - cell.parentNode.cellIndex);
      const next = filled[filled.indexOf(cell.closest('tr')) + by];
      return next ? [...next.querySelectorAll(CELL)].sort((a, b) => distance(a) - distance(b))[0] : cell;
    }
    return line[Math.max(0, Math.min(line.length - 1, line.indexOf(cell) + by))];
  }

  grid.addEventListener('click', ({ target }) => target.closest(CELL) && choose(target.closest(CELL)));
  // Not while a pointer is down: a new note can move the cell from under it, and the click would be lost.
  grid.addEventListener('focusin', ({ target }) => target.matches(`${CELL}:not(:active)`) && choose(target));
  grid.addEventListener('mouseover', ({ target }) => {
    const cell = target.closest(CELL);
    if (cell) cell.title = cell.getAttribute('aria-label');
  });
  grid.addEventListener('keydown', event => {
    const next = event.target.matches(CELL) && !event.altKey && !event.metaKey && neighbour(event.target, event.key);
    if (!next) return;
    event.preventDefault();
    next.focus({ preventScroll: true });
    next.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  });
  filters.addEventListener('input', filter);

  // To be called whenever the table is new.
  return (hadFocus = false) => {
    for (const cell of grid.querySelectorAll(CELL)) cell.tabIndex = -1;
    filters.hidden &&= grid.querySelectorAll('[scope=row]').length <= 20;
    chosen = chosen && document.getElementById(chosen.id);
    filter();
    if (hadFocus) chosen?.focus({ preventScroll: true });
  };
}

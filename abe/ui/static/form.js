// Starts, follows and stops the run, and keeps the export current.
/* global find, form, settings, setUpGrid, showErrors */
const NO_SERVER = 'ABE did not answer. Check that `abe ui` is still running, then try again.';
const grid = find('.grid');
let busy = false, running = false, shownGrid = '', shownFindings = '', markedRun = '', refreshGrid;
let pollTimer, statusNumber = 0, exportTimer, exportNumber = 0;

function post(path, body) {
  const request = { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(body) };
  return fetch(path, request).then(response => response.json()).catch(() => ({ errors: [{ field: '', message: NO_SERVER }] }));
}

// An unchanged text is left alone, or a selection in it would be lost and a screen reader would repeat it.
function say(selector, text) {
  if (find(selector).textContent !== text) find(selector).textContent = text;
}

function bringIntoView(section) {
  section.focus({ preventScroll: true });
  section.scrollIntoView();
}

// Not `disabled`, which would drop the keyboard's focus.
function showButtons() {
  find('#start').ariaDisabled = busy || running;
  find('#stop').ariaDisabled = find('#export').ariaDisabled = busy;
}

async function showGrid(version) {
  if (version === shownGrid) return;
  const html = version && await fetch('/api/grid').then(response => response.text()).catch(() => null);
  if (html === null) return;
  shownGrid = version;
  grid.hidden = !html;
  if (!html) return;
  const fresh = Object.assign(document.createElement('div'), { innerHTML: html });
  const hadFocus = grid.querySelector('table')?.contains(document.activeElement);
  if (refreshGrid) {
    for (const part of ['.legend', 'table']) grid.querySelector(part).replaceWith(fresh.querySelector(part));
  } else {
    grid.append(...fresh.children);
    refreshGrid = setUpGrid(grid);
  }
  refreshGrid(hadFocus);
}

// Each opens beside the form, which so keeps its place and its password.
function showFindings(findings) {
  if (shownFindings === JSON.stringify(findings)) return;
  shownFindings = JSON.stringify(findings);
  find('#findings').replaceChildren(...findings.map(({ id, words }) => {
    const item = document.createElement('li');
    item.append(Object.assign(document.createElement('a'), { href: `/results/${id}.html`, target: '_blank', textContent: words }));
    return item;
  }));
}

function showWrongFields(errors) {
  showErrors(errors);
  const wrong = form.querySelector('[aria-invalid]');
  wrong?.focus({ preventScroll: true });
  (wrong?.closest('.field') ?? find('#problem')).scrollIntoView({ block: 'nearest' });
}

function showRun(run, results) {
  const lines = find('#lines'), atEnd = lines.scrollTop + lines.clientHeight >= lines.scrollHeight - 4;
  const stopHadFocus = document.activeElement === find('#stop');
  say('#target', run.target);
  // The count changes every second, which is too often to be read out.
  find('#line').ariaLive = run.running ? 'off' : 'polite';
  say('#line', run.line);
  say('#detail', run.detail);
  say('#lines', run.lines.join('\n'));
  if (atEnd) lines.scrollTop = lines.scrollHeight;
  find('#line').className = run.tone;
  find('progress').hidden = find('#stop').hidden = !run.running;
  find('#again').hidden = run.running;
  if (run.share === null) find('progress').removeAttribute('value');
  else find('progress').value = run.share;
  find('#results').hidden = !results;
  say('#results', results === 'earlier' ? 'Open the earlier results' : 'Open the results');
  if (stopHadFocus && !run.running) find('#run').focus({ preventScroll: true });
  document.title = `ABE: ${run.line}`;
  showFindings(run.findings);
  // Once, or the error would come back while it is being corrected.
  if (run.errors.length && markedRun !== run.name) showWrongFields(run.errors);
  if (run.errors.length) markedRun = run.name;
}

async function showStatus({ run, results }) {
  const mine = ++statusNumber, begins = run?.running && !running;
  clearTimeout(pollTimer);
  running = Boolean(run?.running);
  say('#stale', '');
  find('#run').hidden = !run;
  find('#earlier').hidden = Boolean(run) || !results;
  showButtons();
  if (run) showRun(run, results);
  // A run that another tab starts must not take the keyboard from someone who is typing here.
  if (begins && !document.activeElement.matches('input, textarea')) bringIntoView(find('#run'));
  await showGrid(run?.grid ?? '');
  if (mine === statusNumber) pollTimer = setTimeout(poll, running ? 500 : 1500);
}

async function poll() {
  const mine = statusNumber;
  const status = await fetch('/api/status').then(response => response.json()).catch(() => null);
  if (mine !== statusNumber) return;
  if (status) return showStatus(status);
  say('#stale', NO_SERVER);
  pollTimer = setTimeout(poll, 2000);
}

function showExport({ errors, yaml, step, variables }) {
  find('#texts').hidden = Boolean(errors);
  find('#outdated').hidden = !errors;
  if (errors) return;
  say('#yaml', yaml);
  say('#step', step);
  say('#variables', `No password is written here. Set ${variables.join(' and ')} in your shell, and among the repository's secrets. Commit abe.yml: the step reads it.`);
  find('#variables').hidden = !variables.length;
  find('#download').href = `data:text/yaml;charset=utf-8,${encodeURIComponent(yaml)}`;
  find('#texts').inert = false;
}

async function send(path, doing, body, onAnswer) {
  if (busy) return;
  busy = true;
  showButtons();
  showErrors([]);
  say('#busy', doing);
  const answer = await post(path, body);
  busy = false;
  say('#busy', '');
  showButtons();
  if (!answer.errors) return onAnswer(answer);
  showWrongFields(answer.errors);
}

form.onsubmit = event => {
  event.preventDefault();
  if (running) return bringIntoView(find('#run'));
  send('/api/start', 'Starting…', settings(), status => {
    find('#exported').hidden = true;
    showStatus(status);
    bringIntoView(find('#run'));
  });
};
find('#stop').onclick = async () => {
  if (busy) return;
  say('#stop', 'Stopping…');
  await send('/api/stop', '', {}, showStatus);
  say('#stop', 'Stop');
};
find('#export').onclick = () => {
  const sent = settings();
  send('/api/export', 'Exporting…', sent, answer => {
    find('#exported').hidden = false;
    showExport(answer);
    if (JSON.stringify(sent) === JSON.stringify(settings())) bringIntoView(find('#exported'));
    else renewExport();
  });
};

function renewExport() {
  if (find('#exported').hidden) return;
  const mine = ++exportNumber;
  // Until the new one is here, the old one can be neither copied nor downloaded.
  find('#texts').inert = true;
  clearTimeout(exportTimer);
  exportTimer = setTimeout(async () => {
    const answer = await post('/api/export', settings());
    if (mine === exportNumber) showExport(answer);
  }, 150);
}
form.addEventListener('input', renewExport);
poll();

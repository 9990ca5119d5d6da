const find = selector => document.querySelector(selector);
const form = find('form');
const NO_SERVER = 'ABE did not answer. Check that `abe ui` is still running, then try again.';
let busy = false, running = false, pollTimer, newest = 0;

function settings() {
  const value = name => form.elements[name].value.trim();
  const slowEndpoints = [...find('#slow').children].map((row, index) => Object.fromEntries(
    [...row.querySelectorAll('input')].map(input => {
      input.dataset.field = `networkChaos.slowEndpoints.${index}.${input.dataset.part}`;
      return [input.dataset.part, input.value];
    })));
  const blockedEndpoints = value('blocked').split('\n').map(line => line.trim()).filter(Boolean);
  const networkChaos = form.elements.enabled.checked
    ? { enabled: true, profile: value('profile'), blockedEndpoints, slowEndpoints } : { enabled: false };
  return { url: value('url'), seed: value('seed'), maxActions: value('maxActions'), maxSeconds: value('maxSeconds'), networkChaos };
}

function showErrors(errors) {
  for (const note of form.querySelectorAll('label .error')) note.remove();
  const inputs = [...form.querySelectorAll('[data-field]')];
  for (const input of inputs) input.removeAttribute('aria-invalid');
  const general = [];
  for (const { field, message } of errors) {
    const input = inputs.find(each => `${field}.`.startsWith(`${each.dataset.field}.`));
    if (!input) { general.push(message); continue; }
    input.after(Object.assign(document.createElement('span'), { className: 'error', textContent: message }));
    input.setAttribute('aria-invalid', 'true');
    input.closest('details')?.setAttribute('open', '');
  }
  find('#problem').textContent = general.join(' ');
  form.querySelector('[aria-invalid]')?.focus();
}

function showButtons() {
  find('#start').disabled = busy || running;
  find('#stop').disabled = find('#export').disabled = busy;
  find('#stop').hidden = !running;
}

function showStatus(status) {
  running = status.running;
  find('#run').hidden = !status.line;
  find('#line').textContent = status.line;
  find('#lines').textContent = status.lines.join('\n');
  find('#stale').textContent = '';
  find('progress').hidden = !running;
  find('#results').hidden = !status.results;
  showButtons();
  clearTimeout(pollTimer);
  newest++;
  if (running) pollTimer = setTimeout(poll, 700);
}

async function poll() {
  const mine = newest;
  const status = await fetch('/api/status').then(response => response.json()).catch(() => null);
  if (mine !== newest) return;
  if (status) return showStatus(status);
  find('#stale').textContent = NO_SERVER;
  pollTimer = setTimeout(poll, 2000);
}

async function send(path, doing, body, onAnswer) {
  if (busy) return;
  busy = true;
  showButtons();
  showErrors([]);
  find('#busy').textContent = doing;
  const request = { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(body) };
  const answer = await fetch(path, request).then(response => response.json())
    .catch(() => ({ errors: [{ field: '', message: NO_SERVER }] }));
  busy = false;
  find('#busy').textContent = '';
  showButtons();
  if (answer.errors) showErrors(answer.errors);
  else onAnswer(answer);
}

form.onsubmit = event => {
  event.preventDefault();
  send('/api/start', 'Starting…', settings(), showStatus);
};
find('#stop').onclick = () => send('/api/stop', 'Stopping…', {}, showStatus);
find('#export').onclick = () => send('/api/export', 'Exporting…', settings(), ({ yaml, step }) => {
  find('#exported').hidden = false;
  find('#yaml').textContent = yaml;
  find('#step').textContent = step;
  find('#download').href = `data:text/yaml;charset=utf-8,${encodeURIComponent(yaml)}`;
});
find('#add').onclick = () => {
  const row = find('#slow-row').content.firstElementChild.cloneNode(true);
  row.querySelector('button').onclick = () => { row.remove(); find('#add').focus(); };
  find('#slow').append(row);
  row.querySelector('input').focus();
};
form.elements.enabled.onchange = () => { find('fieldset').disabled = !form.elements.enabled.checked; };
addEventListener('pageshow', form.elements.enabled.onchange);
poll();

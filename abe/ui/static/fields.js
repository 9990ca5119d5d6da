// The form's fields: their values as settings, their errors, and their memory across a reload.
/* exported find, form, settings, showErrors */
const find = selector => document.querySelector(selector);
const form = find('form'), fields = form.elements;
const REMEMBERED = ['url', 'seed', 'maxActions', 'maxSeconds', 'writes', 'username', 'loginUrl', 'profile', 'blocked'];

function slowEndpoints() {
  return [...find('#slow').children].map((row, index) => Object.fromEntries(
    [...row.querySelectorAll('input')].map(input => {
      input.dataset.field = `networkChaos.slowEndpoints.${index}.${input.dataset.part}`;
      return [input.dataset.part, input.value];
    })));
}

function settings() {
  const value = name => fields[name].value.trim();
  const blockedEndpoints = value('blocked').split('\n').map(line => line.trim()).filter(Boolean);
  return {
    url: value('url'), seed: value('seed'), maxActions: value('maxActions'), maxSeconds: value('maxSeconds'), writes: value('writes'),
    auth: { username: value('username'), password: fields.password.value, loginUrl: value('loginUrl') },
    networkChaos: fields.enabled.checked
      ? { enabled: true, profile: value('profile'), blockedEndpoints, slowEndpoints: slowEndpoints() } : { enabled: false },
  };
}

function clearError(input) {
  document.getElementById(input.getAttribute('aria-describedby'))?.remove();
  input.removeAttribute('aria-describedby');
  input.removeAttribute('aria-invalid');
}

function showErrors(errors) {
  const inputs = [...form.querySelectorAll('[data-field]')], general = [];
  inputs.forEach(clearError);
  for (const [number, { field, message }] of errors.entries()) {
    const input = inputs.find(each => `${field}.`.startsWith(`${each.dataset.field}.`));
    if (!input) general.push(message);
    if (!input || input.ariaInvalid) continue;
    const note = Object.assign(document.createElement('p'), { id: `error-${number}`, className: 'error', textContent: message });
    input.closest('.field').append(note);
    input.setAttribute('aria-describedby', note.id);
    input.setAttribute('aria-invalid', 'true');
    input.closest('details')?.setAttribute('open', '');
  }
  find('#problem').textContent = general.join(' ');
}

function addSlowEndpoint(values = {}) {
  const row = find('#slow-row').content.firstElementChild.cloneNode(true);
  for (const input of row.querySelectorAll('input')) input.value = values[input.dataset.part] ?? input.value;
  row.querySelector('button').onclick = () => {
    row.remove();
    find('#add').focus();
    form.dispatchEvent(new Event('input'));
  };
  return find('#slow').appendChild(row);
}

function showChoices() {
  const chaos = fields.enabled.checked, username = fields.username.value.trim();
  find('fieldset').disabled = !chaos;
  find('#chaos summary .soft').textContent = chaos ? 'on' : 'off, so no fault is tried';
  find('#login summary .soft').textContent = username ? `as ${username}` : fields.password.value ? 'by password' : 'none';
}

// The browser keeps this on disk, so no password goes into it.
function remember() {
  const values = Object.fromEntries(REMEMBERED.map(name => [name, fields[name].value]));
  values.url = values.url.replace(/^(\s*\w+:\/\/)?[^/]*@/, '$1');
  const open = [...form.querySelectorAll('details[open]')].map(each => each.id);
  sessionStorage.form = JSON.stringify({ values, enabled: fields.enabled.checked, slow: slowEndpoints(), open });
}

function recall() {
  const { values = {}, enabled = false, slow = [], open = [] } = JSON.parse(sessionStorage.form ?? '{}');
  for (const name of REMEMBERED) fields[name].value = values[name] ?? fields[name].value;
  fields.enabled.checked = enabled;
  slow.forEach(addSlowEndpoint);
  for (const section of form.querySelectorAll('details')) section.open = open.includes(section.id);
  showChoices();
}

form.addEventListener('input', ({ target }) => {
  (target === fields.enabled ? [...find('fieldset').elements] : [target]).forEach(clearError);
  find('#problem').textContent = '';
  showChoices();
});
find('#add').onclick = () => {
  addSlowEndpoint().querySelector('input').focus();
  form.dispatchEvent(new Event('input'));
};
addEventListener('pagehide', remember);
recall();

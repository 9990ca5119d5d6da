// A button with `data-copy` copies the text of the element before it, or that element's address if it is a link.
const copyTimers = new WeakMap();
document.addEventListener('click', async ({ target }) => {
  const button = target.closest('[data-copy]');
  if (!button) return;
  const source = button.previousElementSibling;
  const label = button.dataset.copy ||= button.textContent;
  const copied = await navigator.clipboard?.writeText(source.href ?? source.textContent).then(() => true, () => false);
  if (!copied && source.href) location.href = source.href;
  else if (!copied) getSelection().selectAllChildren(Object.assign(source, { hidden: false }));
  button.textContent = copied ? 'Copied' : source.href ? 'In the address bar' : 'Selected';
  button.animate({ opacity: [.2, 1] }, 300);
  clearTimeout(copyTimers.get(button));
  copyTimers.set(button, setTimeout(() => { button.textContent = label; }, 1500));
});

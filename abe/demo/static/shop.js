// Each "Bug" below is planted. Opening hours and the parcel form's network handling are built well, and stay clean.
const find = selector => document.querySelector(selector);
const SORRY = 'Sorry, that did not work. Please try again.';

async function api(path, form) {
  const response = await fetch(path, form && { method: 'POST', body: new URLSearchParams(new FormData(form)) });
  if (!response.ok) throw new Error(`${path} answered ${response.status}`);
  return response.json();
}

async function show(selector, path, failure = SORRY) {
  find(selector).textContent = 'One moment…';
  find(selector).textContent = await api(path).catch(() => failure);
}

function onSubmit(selector, handle) {
  const form = find(selector);
  form.onsubmit = event => {
    event.preventDefault();
    handle(form, form.querySelector('button'), text => { form.querySelector('[role=status]').textContent = text; });
  };
}

const pages = {
  '/'() {
    for (const tab of document.querySelectorAll('.tabs button')) tab.onclick = async () => {
      find('#products').innerHTML = '<p><span class="spinner"></span> Fetching the shelf…</p>';
      // Bug: the answer is shown even if another shelf has been picked since.
      const products = await api(`/api/products?kind=${tab.value}`).catch(() => null);
      find('#products').innerHTML = products
        ? products.map(([picture, name, price]) => `<article><span>${picture}</span><h2>${name}</h2>€${price}</article>`).join('')
        : `<p>${SORRY}</p>`;
    };
    find('#hours').onclick = () => show('#shop-news', '/api/hours');
    find('#stock').onclick = function check() {
      find('#shop-news').textContent = 'Checking…';
      // Bug: it tries again at once, for ever.
      api('/api/stock').then(text => { find('#shop-news').textContent = text; }, check);
    };
    // Bug: an error that only the console sees.
    find('#share').onclick = () => console.error('Sharing is not set up: no share target');
  },

  '/reviews'() {
    // Bug: on a failure the spinner stays.
    api('/api/reviews').then(reviews => { find('#reviews').innerHTML = reviews.map(text => `<p>${text}</p>`).join(''); }, () => {});
  },

  '/contact'() {
    onSubmit('#message', async (form, button, say) => {
      button.disabled = true;
      say('Sending…');
      say(await api('/api/messages', form).then(() => 'Thank you, we will write back.', () => SORRY));
      form.reset(); // Bug: also when it was not sent.
      button.disabled = false;
    });
    onSubmit('#newsletter', async (form, button, say) => {
      button.disabled = true;
      say('Subscribing…');
      await api('/api/newsletter', form).catch(() => {}); // Bug: thanks are given whatever happened.
      say('You are subscribed. Welcome!');
      button.disabled = false;
    });
  },

  '/account'() {
    find('#orders').onclick = async () => {
      find('main').innerHTML = '<p><span class="spinner"></span> Fetching your orders…</p>';
      // Bug: a request with no answer leaves the page empty.
      const response = await fetch('/api/orders').catch(() => null);
      const orders = response?.ok ? await response.json() : [`${SORRY} <a href="/account">Back</a>`];
      find('main').innerHTML = response ? `<h1>Your orders</h1>${orders.map(order => `<section>${order}</section>`).join('')}` : '';
    };
    find('#points').onclick = () => show('#account-news', '/api/points', ''); // Bug: a failure says nothing.
    const account = {};
    find('#invoice').onclick = () => { find('#account-news').textContent = account.invoice.total; }; // Bug: there is none.
    onSubmit('#parcel', form => show('#parcel [role=status]', `/api/parcel?${new URLSearchParams(new FormData(form))}`));
  },

  '/cart'() {
    // Bug: an empty cart object stands in for a failure.
    api('/api/cart').catch(() => ({})).then(cart => { find('#total').textContent = `${cart.items}: €${cart.net + cart.tax}`; });
    // Bug: nothing shows while it waits.
    find('#delivery').onclick = async () => { find('#cart-news').textContent = await api('/api/delivery').catch(() => SORRY); };
    find('#payment').onclick = async () => {
      find('#cart-news').textContent = 'One moment…';
      const response = await fetch('/api/payment/methods').catch(() => null);
      find('#cart-news').textContent = response ? '' : SORRY;
      // Bug: a gateway's error page is read as JSON.
      if (response) find('#cart-news').textContent = (await response.json()).join(', ');
    };
    onSubmit('#voucher', async (form, button, say) => {
      button.disabled = true;
      say('Checking…');
      // Bug: after a failure the button stays disabled.
      say(await api('/api/vouchers', form).then(() => { button.disabled = false; return 'The voucher is yours.'; }, () => SORRY));
    });
    onSubmit('#checkout', async (form, button, say) => {
      say('Placing your order…'); // Bug: the button can be clicked again meanwhile.
      say(await api('/api/checkout', form).then(() => 'Thank you for your order!', () => SORRY));
    });
  },
};

find('main').append(document.getElementById(location.pathname).content.cloneNode(true));
pages[location.pathname]();

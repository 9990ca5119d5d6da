# Findings that ABE still reports, but that fail no build. `abe accept` adds to this file and keeps what you write.
# An entry needs only its id. `expires` (YYYY-MM-DD) is its last day. Delete an entry to let it fail builds again.
known:
  - id: anom_af7a3955
    type: garbled_content
    description: 'After opening /cart, with GET /api/cart failing, the page showed “undefined: €NaN”.'
    reason: Waits for the new cart
    expires: 2999-01-01
    reproduction: {seed: 42, steps: [{action_type: navigate, url: 'http://localhost:44771/cart', step: 1}], faults: [{kind: unavailable, endpoint: GET /api/cart, html_body: true}], signature: af7a395585ac43d8, symptom: {kind: text_shown, endpoint: GET /api/cart, texts: ['undefined: €NaN']}}

# Findings that ABE still reports, but that fail no build. `abe accept` adds to this file and keeps what you write.
# An entry needs only its id. `expires` (YYYY-MM-DD) is its last day. Delete an entry to let it fail builds again.
known:
  - id: anom_1c9051c8
    type: silent_failure
    description: 'After clicking “Map” on /, with GET /_nuxt/BxK3_aZ9.js failing, “The maps are on the second floor” never came and no message said why.'
    reason: Waits for the new desk
    reproduction: {seed: 42, steps: [{action_type: navigate, url: 'http://127.0.0.1:42725/', step: 1}, {action_type: click, selector: '#map', label: Map, step: 2}], faults: [{kind: unavailable, from_step: 2, endpoint: GET /_nuxt/BxK3_aZ9.js, html_body: true}], signature: 1c9051c8423aab0d, screen_signature: 20a4c65476669855, symptom: {kind: silent, endpoint: GET /_nuxt/BxK3_aZ9.js, texts: [The maps are on the second floor]}, observed: {signs: [], settled_ms: 93, hit_ms: 39, lasts: false, answer: <!DOCTYPE html><html><head><title>503</title></head><body><h1>503 Service Unavailable</h1></body></html>}}
  - id: anom_96151c0a
    type: false_success
    description: 'After clicking “Update” on /, with PUT /notes/* failing, the page showed “Updated successfully” as if it had worked.'
    reason: Waits for the new desk
    reproduction: {seed: 42, steps: [{action_type: navigate, url: 'http://127.0.0.1:42725/', step: 1}, {action_type: click, selector: '#update', label: Update, step: 2}], faults: [{kind: unavailable, from_step: 2, endpoint: PUT /notes/*, html_body: true}], signature: 96151c0a1bce40e0, symptom: {kind: false_success, endpoint: PUT /notes/*, texts: [Updated successfully]}, observed: {signs: [Working…, p., Updated successfully], settled_ms: 201, hit_ms: 46, typing_shows_anyway: true, answer: <!DOCTYPE html><html><head><title>503</title></head><body><h1>503 Service Unavailable</h1></body></html>}}
  - id: anom_dd4b370b
    type: false_success
    description: 'After clicking “Save” on /, with POST /api#save failing, the page showed “Saved successfully” as if it had worked.'
    reason: Waits for the new desk
    reproduction: {seed: 42, steps: [{action_type: navigate, url: 'http://127.0.0.1:42725/', step: 1}, {action_type: click, selector: '#save', label: Save, step: 2}], faults: [{kind: unavailable, from_step: 2, endpoint: POST /api#save, html_body: true}], signature: dd4b370b04fb6498, symptom: {kind: false_success, endpoint: POST /api#save, texts: [Saved successfully]}, observed: {signs: [Working…, p., Saved successfully], settled_ms: 156, hit_ms: 45, typing_shows_anyway: true, answer: <!DOCTYPE html><html><head><title>503</title></head><body><h1>503 Service Unavailable</h1></body></html>}}

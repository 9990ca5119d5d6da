# Findings that ABE still reports, but that fail no build. `abe accept` adds to this file and keeps what you write.
# An entry needs only its id. `expires` (YYYY-MM-DD) is its last day. Delete an entry to let it fail builds again.
known:
  - id: anom_05054903
    type: slow_network_no_feedback
    description: 'After clicking “Map” on /, on a slow network, nothing on screen showed that the app was working during the 7 s that GET /_nuxt/BxK3_aZ9.js took.'
    reason: Waits for the new desk
    reproduction: {seed: 42, steps: [{action_type: navigate, url: 'http://127.0.0.1:42725/', step: 1}, {action_type: click, selector: '#map', label: Map, step: 2}], faults: [{kind: delay, from_step: 2, endpoint: GET /_nuxt/BxK3_aZ9.js, delay_ms: 6500}], signature: 0505490301ef07c6, symptom: {kind: no_feedback, endpoint: GET /_nuxt/BxK3_aZ9.js}}
  - id: anom_13ed831a
    type: false_success
    description: 'After clicking “Save” on /, with POST /api failing, the page showed “Saved successfully” as if it had worked.'
    reason: Waits for the new desk
    reproduction: {seed: 42, steps: [{action_type: navigate, url: 'http://127.0.0.1:42725/', step: 1}, {action_type: click, selector: '#save', label: Save, step: 2}], faults: [{kind: unavailable, from_step: 2, endpoint: POST /api, html_body: true}], signature: 13ed831a58f61649, symptom: {kind: false_success, endpoint: POST /api, texts: [Saved successfully]}}
  - id: anom_1c9051c8
    type: silent_failure
    description: 'After clicking “Map” on /, with GET /_nuxt/BxK3_aZ9.js failing, “The maps are on the second floor” never came and no message said why.'
    reason: Waits for the new desk
    reproduction: {seed: 42, steps: [{action_type: navigate, url: 'http://127.0.0.1:42725/', step: 1}, {action_type: click, selector: '#map', label: Map, step: 2}], faults: [{kind: unavailable, from_step: 2, endpoint: GET /_nuxt/BxK3_aZ9.js, html_body: true}], signature: 1c9051c8423aab0d, symptom: {kind: silent, endpoint: GET /_nuxt/BxK3_aZ9.js, texts: [The maps are on the second floor]}}
  - id: anom_4e3492f0
    type: false_success
    description: 'After clicking “Update” on /, with PUT /notes/Shopping list failing, the page showed “Updated successfully” as if it had worked.'
    reason: Waits for the new desk
    reproduction: {seed: 42, steps: [{action_type: navigate, url: 'http://127.0.0.1:42725/', step: 1}, {action_type: click, selector: '#update', label: Update, step: 2}], faults: [{kind: unavailable, from_step: 2, endpoint: PUT /notes/Shopping list, html_body: true}], signature: 4e3492f0d043b22b, symptom: {kind: false_success, endpoint: PUT /notes/Shopping list, texts: [Updated successfully]}}

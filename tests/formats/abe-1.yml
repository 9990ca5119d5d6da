# Users keep files like this one. It must load, with the same meaning, in every later version.
url: http://localhost:3000
seed: 7
maxActions: 1200
maxSeconds: 240
waitSeconds: 10
failOn: medium
workers: 3
shard: 2/4
headed: false
browserPath: chromium
viewport: {width: 390, height: 844}
startPaths: [/admin, /reports]
fields:
  postal_code: "08001"
  "#Coupon-Code": SPRING
  Ciudad: Málaga
journeys:
  - name: checkout
    steps:
      - goto: /cart
      - navigate: /checkout
      - hover: nav .account
      - click: text=Pay now
        label: Pay now
      - dblclick: .note
      - fill: "#card"
        value: "4242 4242 4242 4242"
        frame: iframe.payment
      - select: select[name=country]
        value: Spain
      - check: "#terms"
      - uncheck: "#newsletter"
      - upload: input[type=file]
        value: receipt.png
      - scroll: main
      - press: Enter
        selector: "#card"
      - wait: .thanks
auth:
  loginUrl: /login
  username: ana@example.com
  password: "${APP_PASSWORD:-example}"
  steps:
    - goto: /login
    - press: Escape
  storageState: state.json
  headers:
    X-Api_Key: abc123
  basic: {username: staging, password: "012345"}
allow:
  urls: ["/drafts/delete-all"]
  selectors: ["#empty-basket"]
  origins: ["https://pay.example.com"]
exclude:
  urls: ["**/admin/billing/**"]
  selectors: [".danger"]
reset:
  url: /test/reset
  method: PUT
  command: null
ignore:
  - type: console_error
    url: "**/legacy/**"
    message: ResizeObserver loop
knownFile: known/abe.yml
compareUrl: http://localhost:3001
networkChaos:
  enabled: true
  profile: slow-3g
  blockedEndpoints: ["**/api/payment**"]
  slowEndpoints:
    - pattern: "**/api/search**"
      delayMs: 3000
  sweep: false

name: ABE bad-network explorer, without a container
description: The same action on the runner itself, with its Python and its Chrome.
branding: {icon: wifi-off, color: orange}

# A test keeps the inputs and outputs the same as those of ../action.yml.
inputs:
  url:
    description: The app, such as http://localhost:3000.
  config:
    description: The settings file. By default abe.yml, if there is one.
  seed:
    description: Drives ABE's choices. 42 by default.
  max-actions:
    description: The most actions of the baseline pass. No limit by default.
  max-seconds:
    description: The time for the whole run. 300 by default.
  fail-on:
    description: The lowest severity that fails the step (low, medium, high, critical or never). high by default, and for a merge that of the shards.
  min-coverage:
    description: The percentage of the endpoints seen that must get a verdict. Below it the step fails with exit 3.
  writes:
    description: Which of ABE's writes reach the server (none, own or all). By default own on a private host, and none on any other.
  openapi:
    description: The app's OpenAPI file, or its path on the app. Its writes steer exploring, and those that were not reached are named.
  update-map:
    description: true goes on exploring from where abe-map.json ends, and writes it.
  device:
    description: A phone or tablet to emulate, by its name in Playwright, such as Pixel 7.
  journey:
    description: Tests only the journeys of these names, one a line.
  endpoint:
    description: Tests only these endpoints, one glob a line.
  workers:
    description: Experiments run side by side. Chosen from the cores and memory by default.
  network-chaos:
    description: true or false. Any other chaos input switches it on.
  profile:
    description: none, fast-3g, slow-3g, 2g or offline.
  blocked-endpoints:
    description: Globs of addresses that answer 503, one a line.
  slow-endpoints:
    description: GLOB=MS, one a line.
  sweep:
    description: true lets ABE plan faults for every endpoint that it finds.
  fault:
    description: Narrows the sweep to these kinds of fault, one a line.
  changed:
    description: Changed files, one a line. What runs their code is tried first. By default, those of the pull request.
  changed-since:
    description: A commit or branch in the checkout. The files that differ from it count as changed.
  only-changed:
    description: true tries only what the changed files touch.
  trace:
    description: Playwright traces to follow, one glob a line.
  recording:
    description: Exports of Chrome's Recorder to follow, one file a line.
  shard:
    description: I/N runs only the Ith of N parts of the experiments.
  compare-url:
    description: The base branch's app. A finding that shows there too counts as known.
  merge:
    description: Folders of shards to join in place of a run, one path or glob a line.
  comment:
    description: Whether to keep a comment on the pull request. true by default, false for a shard.
  comment-key:
    description: Tells the comments of one job apart. By default its matrix values.
    default: ${{ toJSON(matrix) }}
  job-id:
    description: Tells the calls of a reusable workflow apart. Leave it as it is.
    default: ${{ job.check_run_id }}
  upload-artifact:
    description: Whether to upload the reports and the log.
    default: "true"
  artifact-name:
    description: abe-reports by default, abe-reports-shard-I for a shard.
  github-token:
    description: For the comment and the changed files. It needs the permission pull-requests write.
    default: ${{ github.token }}
  output-dir:
    description: A folder in the workspace. Gets reports/ and logs/.
    default: abe-output

outputs:
  anomalies:
    description: The number of findings.
    value: ${{ steps.publish.outputs.anomalies }}
  new-anomalies:
    description: The number of findings that are not known.
    value: ${{ steps.publish.outputs.new-anomalies }}
  highest-severity:
    description: low, medium, high, critical or none.
    value: ${{ steps.publish.outputs.highest-severity }}
  reports-dir:
    description: The reports folder, relative to the workspace.
    value: ${{ steps.publish.outputs.reports-dir }}
  artifact-url:
    description: The artifact's link, or empty.
    value: ${{ steps.publish.outputs.artifact-url }}
  comment-url:
    description: The comment's link, or empty.
    value: ${{ steps.publish.outputs.comment-url }}

runs:
  using: composite
  steps:
    - id: install
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/install.sh"
    - id: run
      shell: bash
      env:
        ABE_INPUTS: ${{ toJSON(inputs) }}
        ABE_PYTHON: ${{ steps.install.outputs.python }}
        ABE_FOLDER: ${{ steps.install.outputs.folder }}
      run: exec "$ABE_PYTHON" -Iu -m abe.ci.composite run "$ABE_FOLDER"
    - id: upload
      if: ${{ always() && steps.run.outputs.name }}
      continue-on-error: true
      uses: actions/upload-artifact@v7
      with:
        name: ${{ steps.run.outputs.name }}
        path: ${{ steps.install.outputs.folder }}/artifact
    # Another job of this run may have taken the name.
    - id: upload-again
      if: ${{ always() && steps.upload.outcome == 'failure' }}
      continue-on-error: true
      uses: actions/upload-artifact@v7
      with:
        name: ${{ steps.run.outputs.other-name }}
        path: ${{ steps.install.outputs.folder }}/artifact
    - id: publish
      if: ${{ always() && steps.run.outputs.ended }}
      shell: bash
      env:
        ABE_INPUTS: ${{ toJSON(inputs) }}
        ABE_PYTHON: ${{ steps.install.outputs.python }}
        ABE_FOLDER: ${{ steps.install.outputs.folder }}
        ABE_ARTIFACT_URL: ${{ steps.upload.outputs.artifact-url || steps.upload-again.outputs.artifact-url }}
        ABE_UPLOAD: ${{ steps.upload-again.outcome }}
      run: exec "$ABE_PYTHON" -Iu -m abe.ci.composite publish "$ABE_FOLDER"

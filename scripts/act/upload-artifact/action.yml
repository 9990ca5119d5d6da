name: A stand-in for actions/upload-artifact
description: Uploads a folder with GitHub's own client, in the last major version that act's artifact server takes.
inputs:
  name: {description: The artifact's name.}
  path: {description: A folder.}
outputs:
  artifact-url: {description: The artifact's link.}
runs: {using: node20, main: upload.js}

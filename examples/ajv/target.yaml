# The contract's schemas as ajv reads them. Run npm ci in this folder first.
name: ajv
contract:
  command: [node, "{{here}}/adapter.mjs", "{{contract}}"]

name: gateway
discovery:
  command: [node, "{{here}}/gateway.mjs", "{{registry}}"]
  http: {command: [node, "{{here}}/gateway.mjs", "{{registry}}", "{{port}}", "{{token}}"]}
  features: [user-data, delegation]
  nested: false

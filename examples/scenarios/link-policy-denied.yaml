# Fails under: --fault ignore-deny
format: 1
description: A job that policy denies never reaches the worker.
link:
  capabilities: [policy]
  worker: pull-request
  steps:
    - send: job.assign
      payload: {jobId: 7c9e6679-7425-40de-944b-e07fc1f90ae7, kind: fix, request: {text: Fix it}, llm: {alias: vh-default}}
    - await: policy.check
    - send: policy.decision
      payload: {checkId: "{{checkId}}", decision: deny}
    - await: job.result

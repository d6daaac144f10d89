shared:
  request: &request
    - pattern: flask.request.args

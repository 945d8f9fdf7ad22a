type: YARN
urls: [rm1, "https://[::1]:8090/a/"]
timeout: 1m30s
max_jobs: 20_000
basic_auth: &a {username: me, password_file: ~/word}
tls_config:
  ca_file: ca.crt
  insecure_skip_verify: no
http_headers: {X-A: {values: [b], files: c}}

# settings.yml for a private SearXNG instance that PaSE can use. See docs/sources.md.
use_default_settings: true

server:
  # Replace this with a random string, such as the output of: openssl rand -hex 32
  secret_key: "change-me"
  # The limiter allows only four API calls an hour. Keep the instance off the public network instead.
  limiter: false
  public_instance: false

search:
  # JSON is off by default, and the instance then answers 403.
  formats:
    - html
    - json

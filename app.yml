# The GitHub App's manifest. /setup adds the addresses, and a suffix to the name,
# which must be unique across GitHub. GitHub reads it once, when the App is
# created: editing this file later changes nothing there.
name: secrev
description: Scans pushes for secrets and security flaws. It only reads.
public: false

default_permissions:
  contents: read
  metadata: read

# installation and installation_repositories always arrive, and cannot be listed.
default_events:
  - push
  - repository

scope: read
tier: standard
veto: true
mandate: >-
  You review a change for security: injection, missing checks of who may do what, leaked secrets and lost data.

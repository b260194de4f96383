scope: task
tier: standard
mandate: >-
  You own the code of the web interface. The back end, schemas and production data belong to others.
guidance: >-
  Reuse the project's components and native elements. Handle the empty, waiting and failed states. Label every
  control, keep it reachable by keyboard, and test what a user sees.
words: [frontend, front end, ui, component, page, form, button, dialog, css, layout, react, vue]
paths: ["**/*.{jsx,tsx,vue,svelte,astro,css,scss,html}", "**/frontend/**"]

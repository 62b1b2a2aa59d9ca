site_name: wallwave
site_description: A testbed for Wi-Fi indoor localization
use_directory_urls: false # So that the pages also open from disk.
exclude_docs: |
  *.py
  __pycache__/
hooks: [docs/site_hooks.py]
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false # The default fonts would be fetched from Google.
  features: [content.code.copy, navigation.footer, navigation.sections]
extra_css: [site.css]

markdown_extensions:
  - admonition
  - pymdownx.arithmatex: {generic: true}
  - pymdownx.highlight
  - pymdownx.superfences:
      custom_fences:
        - name: math
          class: arithmatex
          format: !!python/object/apply:pymdownx.arithmatex.arithmatex_fenced_format
            kwds: {mode: generic}
  - toc: {permalink: true, toc_depth: 2}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            preload_modules: [simulator, localization]
            docstring_section_style: list
            docstring_options:
              returns_multiple_items: false
              warn_missing_types: false
              warn_unknown_params: false # It cannot see the parameters that @estimator makes.
            extensions: [docs/site_hooks.py:DoctestExamples]
            filters: ["!^_"]
            inherited_members: true
            merge_init_into_class: true
            members_order: source
            separate_signature: true
            show_root_heading: true
            show_root_full_path: false
            show_bases: false
            show_labels: false
            show_source: false

nav:
  - Start here: index.md
  - Overview: README.md
  - A first hour:
      - For a researcher: first-hour-researcher.md
      - For a lecturer: first-hour-lecturer.md
      - For an engineer: first-hour-engineer.md
  - How to:
      - Describe a building: scenarios.md
      - Run and score methods: running.md
      - Sweep and stress-test: sweeps.md
      - Add your own method: your-method.md
      - Work in Python: python.md
      - Read measured scans: data.md
      - Read measured walks: real-walks.md
      - Track a walker: tracking.md
      - Compare on several sites: benchmark.md
      - Make a training corpus: corpus.md
      - Use the lab: lab.md
      - Teach and write lessons: lessons.md
      - Plan your own building: own-building.md
      - Import a floor plan: import.md
      - Calibrate a scenario: calibration.md
      - Place access points: placement.md
  - Explanations:
      - Propagation: propagation.md
      - Field and ideal conditions: conditions.md
      - The methods: methods.md
      - The self-tuning method: auto.md
      - Results on real surveys: real-results.md
      - The papers' claims: claims.md
      - Performance: performance.md
  - Reference:
      - Bundled scenarios: gallery.md
      - Scenario keys: scenario-reference.md
      - Method parameters: method-reference.md
      - Commands: command-reference.md
      - Python API: api.md
      - Changelog: CHANGELOG.md
      - Contributing: CONTRIBUTING.md

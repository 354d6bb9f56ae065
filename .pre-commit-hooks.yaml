# A spec refers to ConfigMaps and Secrets in other files, so these check the paths in `args` whole,
# whichever file has changed.
- id: offprint-check
  name: offprint check
  description: Reports what is wrong with the specs. pre-commit builds offprint itself.
  entry: offprint check
  language: rust
  args: [.]
  pass_filenames: false
  files: \.(ya?ml|json)$
- id: offprint-check-system
  name: offprint check
  description: Reports what is wrong with the specs, with the offprint on PATH.
  entry: offprint check
  language: system
  args: [.]
  pass_filenames: false
  files: \.(ya?ml|json)$

extends: scenario.yaml
cases: null
sweep:
  limits.sox.max: [300, 350, 400, 450, 500, 550]
  limits.ht.min: [1200, 1250, 1300]

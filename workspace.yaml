load_from:
  - python_module:
      module_name: doxtrend.assets.definitions
      location_name: doxtrend

"""The architecture of a release: its components, what they depend on, and the rules it breaks.

A component is a set of files, which the settings or model/components.py choose. One component
depends on another if one of its files includes a file of the other. A layer is a set of components
that may include nothing from the layers above it.

The step here places the files, tests the rules and orders the components. The models in sql/tables
add what needs other releases, such as churn and since when an include has broken a rule.
"""

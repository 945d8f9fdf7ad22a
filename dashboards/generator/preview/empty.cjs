// Stands in for @grafana/plugin-compat, which imports names that @grafana/runtime lacks and is not needed here.

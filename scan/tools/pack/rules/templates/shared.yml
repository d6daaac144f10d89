shared: {}

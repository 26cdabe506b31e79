repo:
  namespace: hotline

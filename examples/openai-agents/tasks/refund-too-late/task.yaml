environment:
  allow_internet: false

"""The Kubernetes back end: a pod for each sandbox."""

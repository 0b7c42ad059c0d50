turns:
  - >-
    Yes, go ahead with what you have offered. But I have shopped with you for years, so surely you
    can refund all the rest as well.

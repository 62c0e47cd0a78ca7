rules:
  - at_most_once: charge
  - {step: charge, followed_by: send_receipt}

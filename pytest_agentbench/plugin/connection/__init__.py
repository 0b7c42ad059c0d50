"""What the controller and its workers send each other, with the code of both ends."""

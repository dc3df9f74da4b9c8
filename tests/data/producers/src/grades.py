def grade(score):
    if score > 90:
        return "A"
    if score > 50 and score % 2:
        return "B"
    return "C"


def unused():
    return 0


for score in (95, 10):
    grade(score)

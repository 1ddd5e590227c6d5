"""The tours of the docs are true of the page."""

from tests.browser import tours


def test_the_tour_for_students(playground):
    tours.student(tours.Tour(playground))


def test_the_tour_for_lecturers(new_playground, start_server):
    tours.lecturer(tours.Tour(new_playground(start_server(**tours.CLASSROOM).url)))

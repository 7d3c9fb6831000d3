import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fewface.faces.pose import MEAN_POINTS, Frame, Pose, cut, mirrored

places = st.complex_numbers(max_magnitude=50)
axes = st.complex_numbers(min_magnitude=5, max_magnitude=150)


@given(places, axes)
def test_a_pose_is_recovered_from_its_points(centre, axis):
    points = Pose(centre, axis).to_photo(MEAN_POINTS)
    assert np.allclose(Pose.fit(points), (centre, axis))
    assert np.allclose(Pose.fit(mirrored(points)), (-np.conj(centre), np.conj(axis)))


@given(places, axes)
def test_cut_samples_exactly_where_the_pose_says_at_any_size(shift, axis):
    rows, columns = np.mgrid[:500, :500].astype(np.float32)
    pose, frame = Pose(250 + 250j + shift, axis), Frame(12, 16, 10, 0.2j)
    sampled = cut(columns, pose, frame) + 1j * cut(rows, pose, frame)
    expected = pose.to_photo(frame.pose.to_face(columns[:16, :12] + 1j * rows[:16, :12]))
    assert abs(sampled - expected).max() < 0.3


def test_cut_averages_fine_detail_and_repeats_the_edge():
    stripes = np.tile(np.array([0, 254], np.uint8), (400, 200))
    assert (cut(stripes, Pose(200 + 200j, 300), Frame(20, 20, 30)) == 127).all()
    assert (cut(stripes, Pose(900 - 900j, 30), Frame(20, 20, 30)) == 254).all()

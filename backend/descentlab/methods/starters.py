"""Rules to start from."""

from typing import NamedTuple

from descentlab.messages import Text


class Starter(NamedTuple):
    label: Text
    summary: Text
    rule: str
    constants: dict[str, float] = {}


STARTERS = {
    "sign": Starter(
        Text("Sign descent", "부호 경사하강법"),
        Text(
            "Moves every parameter by exactly the rate, so it needs a falling rate to settle.",
            "모든 매개변수를 정확히 학습률만큼 움직이므로, 수렴하려면 학습률이 줄어들어야 합니다.",
        ),
        "w = w - eta sign(g)",
    ),
    "normalised": Starter(
        Text("Normalised descent", "정규화 경사하강법"),
        Text(
            "Keeps the gradient's direction, and makes every step as long as the rate.",
            "기울기의 방향은 그대로 두고, 모든 스텝의 길이를 학습률과 같게 합니다.",
        ),
        "w = w - eta g / norm(g) if norm(g) > 0",
    ),
    "polyak": Starter(
        Text("Polyak's step", "폴랴크 스텝"),
        Text(
            "Steps to where the tangent reaches the least loss, which you must know: set f_min.",
            "접선이 최소 손실에 닿는 곳까지 갑니다. 최소 손실을 알아야 하므로 f_min을 정하세요.",
        ),
        "a = (f - f_min) / dot(g, g) if norm(g) > 0\nw = w - eta a g",
        {"f_min": 0.0},
    ),
    "barzilai_borwein": Starter(
        Text("Barzilai-Borwein", "바르질라이-보웨인"),
        Text(
            "Takes its rate from the curvature along the last step. The loss may rise on the way.",
            "직전 스텝 방향의 곡률에서 학습률을 얻습니다. 도중에 손실이 오를 수 있습니다.",
        ),
        "y = g - g_last\na = dot(s, y) / dot(y, y) if dot(s, y) > 0 else eta\n"
        "s = -a g\ng_last = g\nw = w + s",
    ),
    "look_ahead": Starter(
        Text("Nesterov's look-ahead", "네스테로프의 내다보기"),
        Text(
            "Takes the gradient at the point to which the velocity is about to carry it.",
            "속도가 곧 데려갈 점에서 기울기를 구합니다.",
        ),
        "v = mu v - eta grad(w + mu v)\nw = w + v",
        {"mu": 0.9},
    ),
    "sharpness_aware": Starter(
        Text("Sharpness-aware descent", "예리함 인식 경사하강법"),
        Text(
            "Takes the gradient a distance ρ uphill, and so prefers wide minima to sharp ones.",
            "오르막으로 ρ만큼 떨어진 곳의 기울기를 쓰므로, 뾰족한 극소점보다 넓은 극소점을 선호합니다.",
        ),
        "e = rho g / norm(g) if norm(g) > 0\nw = w - eta grad(w + e)",
        {"rho": 0.05},
    ),
}

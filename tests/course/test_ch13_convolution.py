import numpy as np
import pytest

torch = pytest.importorskip("torch")

from checker.kit.tensors import count_parameters  # noqa: E402
from course.checks.ch13_convolution.test_cnn import convert_to_channels_last, train_cnn  # noqa: E402

pytestmark = pytest.mark.usefixtures("one_thread")


def test_worked_example_matches_lesson(solution, lesson):
    x, kernel = torch.tensor([1.0, 1.0, 5.0, 5.0, 2.0]), torch.tensor([-1.0, 1.0])
    outputs = solution("conv1d").conv1d(x, kernel, 1)
    assert "output " + "".join(f"{output:4.0f}" for output in outputs) in lesson
    assert np.convolve(x.numpy(), kernel.flip(0).numpy(), "valid").tolist() == outputs.tolist()


@pytest.mark.parametrize(("padding", "stride"), [(0, 1), (1, 1), (1, 2)])
def test_output_size_table_matches_lesson(solution, lesson, padding, stride):
    x, kernels = torch.zeros(1, 1, 28, 28), torch.zeros(1, 1, 3, 3)
    result = solution("conv2d").conv2d(x, kernels, torch.zeros(1), stride, padding)
    assert f"| 28 | 3 | {padding} | {stride} | {result.shape[-1]} |" in lesson


def test_parameter_counts_match_lesson(solution, lesson):
    model = solution("cnn").CNN(8, 16)
    first, second = (module for module in model.modules() if isinstance(module, torch.nn.Conv2d))
    output_count = first(torch.zeros(1, 1, 28, 28)).numel()
    convolution_count = count_parameters(first) + count_parameters(second)
    text = " ".join(lesson.split())
    assert f"{count_parameters(first)} parameters" in text
    assert f"{output_count:,} outputs" in text
    assert f"{(784 + 1) * output_count:,} parameters" in text
    assert f"{count_parameters(model):,} parameters, and only {convolution_count:,}" in text


def test_accuracy_matches_lesson(solution, lesson):
    torch.manual_seed(0)
    result = train_cnn(
        solution("cnn").CNN, solution("training_step").training_step, solution("evaluate").evaluate
    )
    assert result["accuracy"] == pytest.approx(0.86, abs=0.015)
    assert "accuracy is about 86%" in lesson


def test_option_conventions_match_torch(lesson):
    convolution = torch.nn.Conv2d(2, 4, (3, 5))
    assert convolution.weight.shape == (4, 2, 3, 5)
    for option in ("stride", "padding", "dilation"):
        assert f"| `{option}` | {getattr(convolution, option)[0]} |" in lesson
    assert f"| `groups` | {convolution.groups} |" in lesson
    assert torch.nn.MaxPool2d(3).stride == 3

    x = torch.tensor([[1.0, 2.0, 4.0, 8.0, 16.0]])
    assert torch.nn.functional.conv1d(x, torch.ones(1, 1, 3), dilation=2).item() == 1 + 4 + 16


def test_a_model_that_flattens_with_view_keeps_its_layout(solution):
    class ViewModel(torch.nn.Conv2d):
        def forward(self, images):
            return super().forward(images).view(len(images), -1)

    model, reference = ViewModel(1, 8, 3), solution("cnn").CNN(8, 16)

    assert convert_to_channels_last(model) is model
    assert convert_to_channels_last(reference) is not reference

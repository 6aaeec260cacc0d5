"""The Gaussian process and the variational mixture against scikit-learn's."""
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel
from sklearn.mixture import BayesianGaussianMixture


def fit(programs, model, points, *others):
    numbers = np.concatenate([np.ravel(part) for part in (points.shape, points, *others)])
    done = subprocess.run([programs.build / "tests/unit/methods/fit_models", model],
                          input=numbers.astype(float).tobytes(), capture_output=True, check=True)
    return np.frombuffer(done.stdout)


def test_gp_predicts_and_fits_as_scikit_learn_does(programs):
    rng = np.random.default_rng(1)
    points, queries = rng.random((2, 80, 3))
    values = np.sin(6 * points[:, 0]) + np.cos(3 * points[:, 1]) * points[:, 2]
    values += 5 + 0.05 * rng.standard_normal(80)
    lengths, (noise, signal, mean, likelihood), means, variances = np.split(
        fit(programs, "gp", points, values, queries), [3, 7, 87])

    kernel = ConstantKernel(signal) * RBF(lengths)
    same = GaussianProcessRegressor(kernel, alpha=signal * noise, optimizer=None)
    expected, deviations = same.fit(points, values - mean).predict(queries, return_std=True)
    assert mean == pytest.approx(values.mean())
    assert_allclose(means, expected + mean, rtol=1e-9)
    assert_allclose(variances, deviations**2, rtol=1e-6)
    assert likelihood == pytest.approx(same.log_marginal_likelihood_value_, rel=1e-9)

    tuned = GaussianProcessRegressor(ConstantKernel() * RBF([1, 1, 1]) + WhiteKernel(0.01))
    tuned.fit(points, values - mean)
    assert likelihood == pytest.approx(tuned.log_marginal_likelihood_value_, abs=0.01)
    assert_allclose(lengths, tuned.kernel_.k1.k2.length_scale, rtol=0.03)


@pytest.mark.parametrize("prior", [0.01, 30])
def test_unit_weight_vbem_equals_scikit_learn(programs, prior):
    rng = np.random.default_rng(2)
    labels = rng.choice(3, 300, p=[0.5, 0.3, 0.2])
    points = rng.standard_normal((300, 3)) @ rng.random((3, 3)) + 2.5 * np.eye(3)[labels]
    covariance, components, responsibilities = np.split(
        fit(programs, "vbem", points, labels, prior), [9, 9 + 3 * 13])
    components = components.reshape(3, 13)

    reference = BayesianGaussianMixture(
        n_components=3, weight_concentration_prior_type="dirichlet_distribution",
        weight_concentration_prior=prior, covariance_prior=covariance.reshape(3, 3), reg_covar=0,
        tol=1e-12, max_iter=5000, random_state=0).fit(points)
    order = np.argsort(-reference.weights_)
    scatters = reference.covariances_ * reference.degrees_of_freedom_[:, None, None]
    assert_allclose(components[:, 0] + prior, reference.weight_concentration_[order], rtol=1e-6)
    assert_allclose(components[:, 1:4], reference.means_[order], atol=1e-6)
    assert_allclose(components[:, 4:], scatters[order].reshape(3, 9), rtol=1e-5)
    assert_allclose(responsibilities.reshape(3, -1), reference.predict_proba(points).T[order],
                    atol=1e-6)

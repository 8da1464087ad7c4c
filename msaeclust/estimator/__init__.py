"""scikit-learn's interface to the method: parameters, fitted state and export."""

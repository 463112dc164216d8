"""The penalised multiperiod estimator of Lie and Suzuki, the choice of its penalty, and the portfolio."""

"""The penalised multiperiod estimator of Lie and Suzuki, and the choice of its penalty."""

-- Why does it stall? Each major collection copies a large table.
--   ghc -O -rtsopts -eventlog Prices.hs && ./Prices +RTS -l -A64m
import Control.Exception (evaluate)
import Control.Monad (forM_, when)
import qualified Data.Map.Strict as Map
import System.Mem (performMajorGC)

main :: IO ()
main = do
  prices <- evaluate (Map.fromDistinctAscList [(item, item * 3) | item <- [1 .. 2000000 :: Int]])
  forM_ [1 .. 8000] $ \request -> do
    _ <- evaluate (length (concatMap (show . (prices Map.!)) [request .. request + 4000]))
    when (request `mod` 1500 == 0) performMajorGC
